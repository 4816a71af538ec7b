"""Equality, hashes, diffs, and the pytest plugin."""

import html
import json
import pickle

import pytest

import cinn_ir as ir
from programs import SCALE

RENAMED = SCALE.replace("(i,", "(j,").replace("[i]", "[j]")
TRIPLED = SCALE.replace("2.0f", "3.0f")
X = ir.Var("x") + 1


@pytest.mark.parametrize(
    ("a", "b", "options"),
    [
        (SCALE, RENAMED, {"names": "alpha"}),
        ("for (i, 0, 4) f(i)", "for (i_1, 0, 4) f(i_1)", {"names": "suffix"}),
        ("for (i, 0, 4) f(i)", "for (ix, 0, 4) f(ix)", {"suffix_pattern": "x$"}),
        ("x + 1", "y + 1", {"map_free_variables": True}),
        ("f(1) @attrs(k:1)", "f(1)", {"ignore_annotations": True}),
        ("Constant(int32[1], [1])", "Constant(int32[1], [2])", {"ignore_constant_data": True}),
        ("x + 1", "1 + x", {"commutative": True}),
    ],
)
def test_each_option_accepts_what_the_default_does_not(a, b, options):
    assert not ir.ir_equal(a, b) and ir.ir_hash(a) != ir.ir_hash(b) and ir.ir_diff(a, b)
    assert ir.ir_equal(a, b, **options) and not ir.ir_diff(a, b, **options)
    assert ir.ir_hash(a, **options) == ir.ir_hash(b, **options)


def test_match_sharing():
    tree = X * (ir.Var("x") + 1)
    assert ir.ir_equal(X * X, tree) and not ir.ir_equal(X * X, tree, match_sharing=True)


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"name": "alpha"}, TypeError),
        ({"names": "any"}, ValueError),
        ({"commutative": "false"}, TypeError),
        ({"names": "alpha", "suffix_pattern": "x"}, ValueError),
        ({"suffix_pattern": "("}, ir.PatternError),
    ],
)
def test_a_wrong_option_is_an_error(options, error):
    with pytest.raises(error):
        ir.ir_equal(SCALE, RENAMED, **options)


def test_operators_agree_with_hash():
    assert len({ir.parse(SCALE), ir.parse(SCALE), ir.parse(RENAMED)}) == 2
    assert len({X, ir.Evaluate(X), ir.Block([ir.Evaluate(X)])}) == 1
    assert ir.parse(SCALE) != SCALE and ir.literal(1) != 1


def test_a_diff_gives_nodes_text_json_and_html():
    diff = pickle.loads(pickle.dumps(ir.ir_diff(SCALE, TRIPLED)))
    [one] = diff
    assert (one.kind, one.lhs.value, one.rhs.value) == ("changed", 2.0, 3.0)
    assert one.lhs_path.startswith("body.stmts[0].body.stmts[0].value.b")
    assert one.reason in str(diff) and "B[i] = A[i] * 3.0f" in repr(diff)
    assert json.loads(diff.to_json())["differences"][0]["rhs"]["line"] == 3
    assert "<mark>3.0f</mark>" in html.unescape(diff._repr_html_())
    assert "alpha" in ir.ir_diff(SCALE, RENAMED).hint.lower()
    assert json.loads(ir.ir_diff(SCALE, SCALE).to_json())["equal"] is True


def test_a_notebook_gets_no_markup_from_a_program():
    shown = ir.ir_diff('f("\\"></iframe><script>")', "f(1)")._repr_html_()
    assert shown.count("<") == 2 and "<script>" not in html.unescape(shown)


def test_assert_ir_equal():
    ir.assert_ir_equal(SCALE, RENAMED, names="alpha")
    with pytest.raises(AssertionError, match=r"A\[i\] \* 3\.0f"):
        ir.assert_ir_equal(SCALE, TRIPLED)


def test_deduplicate():
    programs = [SCALE, TRIPLED, RENAMED, TRIPLED]
    assert ir.deduplicate(programs) == ((0, 1, 2, 1), (0, 1, 2))
    assert ir.deduplicate(iter(programs), names="alpha", threads=2).first_of == (0, 1)
    assert ir.deduplicate([]) == ((), ())


def test_a_failed_assert_shows_the_diff(pytester):
    pytester.makepyfile("""
        from cinn_ir import parse
        def test_it():
            assert parse("A[i] = B[i] + 1") == parse("A[i] = B[j] + 1")
    """)
    pytester.runpytest().stdout.fnmatch_lines(["E*the variable names differ: i vs j", "E*^"])


def test_golden_files_are_written_only_on_request(pytester):
    source = """
        import pytest
        @pytest.mark.parametrize("name", ["a/b", "a:b", "a::b", "a.b"])
        def test_it(ir_golden, name):
            ir_golden(f'f("{name}", VALUE)')
            ir_golden("g()")
    """
    pytester.makepyfile(test_g=source.replace("VALUE", "1"))
    missing = pytester.runpytest()
    missing.assert_outcomes(failed=4)
    missing.stdout.fnmatch_lines(["*run with --update-ir-golden*"])
    assert not (pytester.path / "golden").exists()
    pytester.runpytest("--update-ir-golden").assert_outcomes(passed=4)
    assert len(list((pytester.path / "golden" / "test_g").iterdir())) == 8
    pytester.runpytest().assert_outcomes(passed=4)
    pytester.makepyfile(test_g=source.replace("VALUE", "22"))
    pytester.runpytest().assert_outcomes(failed=4)


def test_a_full_disk_fails_the_test_and_keeps_its_golden_file(pytester):
    # A cap on the size of files stands in for a full disk.
    pytester.makepyfile(
        test_g="""
        import resource
        def test_it(ir_golden):
            before = resource.getrlimit(resource.RLIMIT_FSIZE)
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, before[1]))
            try:
                ir_golden(f"f({'x' * 2000})")
            finally:
                resource.setrlimit(resource.RLIMIT_FSIZE, before)
        """
    )
    folder = pytester.path / "golden" / "test_g"
    folder.mkdir(parents=True)
    (folder / "test_it.ir").write_text("f(0)")
    result = pytester.runpytest_subprocess("--update-ir-golden")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*test_it.ir: cannot write it: File too large"])
    assert {file.name: file.read_text() for file in folder.iterdir()} == {"test_it.ir": "f(0)"}
