"""Users’ spreadsheets and database exports, in and out."""
