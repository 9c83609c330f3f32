from playground.evaluate import Services
from tests.safety.api_fuzzing import run_cut_off
from tests.safety.fuzzing import NoNetwork, crashes, fuzz_checks, fuzz_parsers


def test_damaged_text_crashes_no_parser():
    assert list(crashes(fuzz_parsers, range(1000))) == []


def test_a_damaged_check_ends_in_a_report(clusters):
    assert list(crashes(fuzz_checks, [*range(25), 1471, 2384], Services(NoNetwork(), clusters))) == []


def test_no_generated_request_gets_a_500_or_crashes_a_job():
    assert run_cut_off("--phases=fuzzing", "--max-examples=3", "--generation-deterministic") == 0
