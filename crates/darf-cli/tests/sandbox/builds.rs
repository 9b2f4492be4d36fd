//! Projects build and pass their tests with no settings at all.

use darf_testkit::Run;

use crate::{confined, home, output};

#[test]
fn a_cargo_project() {
    let home = home();
    home.write("Cargo.toml", "[package]\nname = 'app'\nedition = '2021'\n[workspace]\n");
    home.write("build.rs", "fn main() {}");
    home.write("src/lib.rs", "/// ```\n/// app::f();\n/// ```\npub fn f() {}\n#[test] fn t() {}");
    home.write("~/.cargo/credentials.toml", "");
    let toolchain = std::path::Path::new(env!("CARGO")).with_file_name("");
    let mut darf = confined(&home, "PATH=$TOOLCHAIN:$PATH cargo test --offline");
    let run = Run::of(darf.env("TOOLCHAIN", toolchain), b"");
    assert_eq!((run.status, run.out.matches("ok. 1 passed").count()), (0, 2), "{run:?}");
}

#[test]
fn an_npm_project() {
    let home = home();
    let scripts = r#""scripts": {"postinstall": "touch built", "test": "node --test"}"#;
    home.write("package.json", format!(r#"{{{scripts}, "dependencies": {{"one": "file:one"}}}}"#));
    home.write("one/package.json", r#"{"name": "one", "version": "1.0.0"}"#);
    home.write("one/index.js", "module.exports = 1");
    home.write(
        "a.test.js",
        "require('node:test')('t', () => require('assert').equal(require('one'), 1))",
    );
    home.write("~/.npmrc", "");
    let printed = output(&home, "npm install --offline --install-links --no-audit && npm test");
    assert!(printed.contains("pass 1") && home.locate("built").exists(), "{printed}");
}

#[test]
fn a_python_project() {
    let home = home();
    let test = "import multiprocessing, tempfile, unittest\n\
        class Test(unittest.TestCase):\n  def test(self):\n    \
        with tempfile.TemporaryFile(), multiprocessing.get_context('fork').Pool(2) as pool:\n      \
        self.assertEqual(pool.map(abs, [-1]), [1])\n";
    home.write("test_app.py", test);
    let script = "python3 -m venv .venv && .venv/bin/python -m compileall -q test_app.py && \
        .venv/bin/python -m unittest 2>&1";
    assert!(output(&home, script).contains("Ran 1 test"));
}
