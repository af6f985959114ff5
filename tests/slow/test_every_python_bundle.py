"""`bundle plan` beside EasyBuild's own parser, on every PythonBundle that EasyBuild ships."""

import re

from support.like_easybuild import differences, plan_as_written, python_bundles, shipped_answers


def test_nearly_all_are_read_and_none_is_misread():
    answers = shipped_answers(python_bundles())
    refused, misread = {}, {}
    supported = 0
    for path, answer in answers.items():
        run = plan_as_written(path)
        if run.status == 2:
            refused[path.name] = run.error
            assert re.match(rf"error: {re.escape(str(path))}:\d+:\d+: \S", run.error)
        elif found := differences(run.json, answer):
            misread[path.name] = found
        else:
            supported += not run.json["unsupported"]
    print(f"{len(answers)} recipes; {supported} with no unsupported parameter; refused: {refused}")
    assert len(answers) > 2000
    assert not misread, "\n".join(f"{name}: {found}" for name, found in misread.items())
    assert len(refused) <= 0.02 * len(answers)
    assert supported >= 2200
