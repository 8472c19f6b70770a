from core.services.audit import start_audit
from tests.orchard.audited import project_to_audit


def test_an_audit_goes_on_from_the_keyboard_alone(start_server, visitor):
    project, run_id = project_to_audit()
    start_audit(project, run_id, 40, seed=1)
    visitor.open(f"{start_server()}/quality?project={project.id}")
    visitor.page.get_by_role("button", name="checking").click()
    visitor.page.get_by_role("combobox", name="Where does it belong?").click()
    for done, name in enumerate(["Pruning", "Pruning", "Picking"], 1):
        visitor.page.keyboard.type(name)
        visitor.page.get_by_role("option", name=name).first.wait_for()
        visitor.page.keyboard.press("Enter")
        visitor.sees(f"{done} of 40 checked")
        visitor.settle()
    assert [label.node for label in project.labels().values() if label.role == "audit"] == ["prune", "prune", "pick"]
