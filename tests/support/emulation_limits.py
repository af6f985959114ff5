"""A pytest plugin that skips, each with its reason, the tests that qemu-user cannot run."""

import re

import pytest

# A pattern in the test's id, and why it means nothing under emulation.
LIMITS = {
    r"os\.abort\(\)": "qemu adds a line of its own to what a crashed program printed",
    r"a_fork_that_was_not_seen.*initialize|a_fork_made_by_c|a_driver_file_of_another_name": (
        "qemu makes up /proc/self/stat, without the flag that shows a fork"
    ),
    r"archive_is_linked_again\[flags3": "a cross compiler ignores LIBRARY_PATH",
    r"two_sources_share_one_runtime|made_once_even_after_a_kill": (
        "a cross compiler cannot load the plugin that it builds"
    ),
    r"stopped_with_all_that_it_started|a_grandchild_that_outlives": (
        "qemu refuses PR_SET_CHILD_SUBREAPER"
    ),
    r"with_working_sanitizers": "LeakSanitizer cannot stop an emulated process",
}


def pytest_collection_modifyitems(items):
    for item in items:
        for pattern, reason in LIMITS.items():
            if re.search(pattern, item.nodeid):
                item.add_marker(pytest.mark.skip(reason=reason))
