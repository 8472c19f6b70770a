"""The device that training will use."""

from concurrent.futures import Future, ThreadPoolExecutor

import streamlit as st

from core.services.methods import Device, probe_device

from ..text import plain

_KINDS = {"cuda": "NVIDIA graphics card", "mps": "Apple graphics", "cpu": "Processor"}


@st.cache_resource(show_spinner=False)
def _probe() -> "Future[Device]":
    return ThreadPoolExecutor(1).submit(probe_device)


def device() -> Device:
    """The device, waiting for the answer if need be."""
    with st.spinner("Looking at this computer"):
        return _probe().result()


def device_if_known() -> Device | None:
    """The device, or None while torch is still starting in another process. The page reruns when it answers."""
    place = st.empty()  # held either way, or the answer would shift the page and fold its open settings
    if _probe().done():
        return _probe().result()
    with place:
        _rerun_once_known()
    return None


@st.fragment(run_every=1)
def _rerun_once_known() -> None:
    if _probe().done():
        st.rerun()


def device_card(found: Device | None) -> None:
    """The device's name and memory, and how to get a card that goes unused into use."""
    with st.card("This computer", icon=":material/memory:"):
        if found is None:
            st.caption("Looking for a graphics card…")
            return
        st.write(plain(f"{_KINDS[found.kind]}: {found.name}"))
        precision = f"mixed precision ({found.mixed_precision})" if found.mixed_precision else "full precision"
        st.caption(f"{found.memory_bytes / 2**30:.0f} GB of memory · trains in {precision}")
        if found.advice:
            st.warning(plain(found.advice))
        if found.install_command:
            st.code(found.install_command, language=None, wrap_lines=True)
