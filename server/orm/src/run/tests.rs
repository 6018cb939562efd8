use forewarn_base::Direction;
use forewarn_code::Language::{JavaScript, Python, Ruby, TypeScript};
use forewarn_code::Program;
use forewarn_schema::Catalog;

use super::*;
use crate::writer::Start;

/// Notes each call of `say`: its argument, `_` if that is not known, and `?` if it may not be reached.
struct Listener(Writer, Vec<String>);

impl Library for Listener {
    fn out(&mut self) -> &mut Writer {
        &mut self.0
    }

    fn call(&mut self, _: &mut Run, _: &Node, call: &Call) -> Option<Node> {
        let said = call.arguments.first().filter(|_| call.name() == Some("say"))?;
        let text = said.as_str().map(String::from).or(said.dotted()).unwrap_or("_".into());
        self.1.push(text.trim().to_owned() + if self.0.is_conditional { "?" } else { "" });
        None
    }
}

#[track_caller]
fn check(language: Language, code: &str, expected: &str) {
    let program = Arc::new(Program::parse(language, code.into()));
    assert_eq!(program.error, None);
    let out = Writer::new(&Start::bare(program.clone()), Direction::Up, &Catalog::default());
    let (mut listener, mut run) = (Listener(out, Vec::new()), Run::new(language));
    let follow = || run.load(&mut listener, &program.body);
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(32 << 20).spawn_scoped(scope, follow).unwrap();
    });
    assert_eq!(listener.1.join(" "), expected);
}

#[test]
fn strings_are_put_together() {
    check(
        Python,
        "T: str = 'a'\nsay(f'{T}{{b}}' 'c\\x21')\nsay('%s_%d' % (T, 1))\nsay('{}{x}'.format(T, x='y'))",
        "a{b}c! a_1 ay",
    );
    check(Python, "say(r'\\n')\nsay('_'.join(['a', 'b']).upper())\nsay(f'{other}')", "\\n A_B _");
    check(
        Ruby,
        "T = :a\nsay \"#{T}b\"\nsay 'it\\'s'\nsay <<~SQL.squish\n  x #{T}\nSQL\nsay :z.to_s + 'y'",
        "ab it's x a zy",
    );
    check(
        TypeScript,
        "enum T { A = 'a' }\nconst { b, c: d } = { b: 'b', c: 'd' } as const; say(`${T.A}${b}` + d);",
        "abd",
    );
}

#[test]
fn imports_are_spelt_in_full() {
    check(
        Python,
        "import a.b as c\nfrom d.e import f, g as h\nsay(c.x)\nsay(f)\nsay(h)",
        "a.b.x d.e.f d.e.g",
    );
}

#[test]
fn functions_of_the_file_are_followed() {
    check(
        Python,
        "def f(a, b='d', *c, **e):\n    say(a + b)\n    return e['k']\nsay(f('x', k='v'))",
        "xd v",
    );
    check(
        Ruby,
        "def f(a, b: 'd', **e)\n  say a + b\n  e[:k]\nend\ndef g\n say 'g'\nend\nsay f('x', k: 'v')\ng",
        "xd v g",
    );
    check(
        JavaScript,
        "const t = 'a'; f(); function f() { const t = 'b'; say(t) }\nconst g = x => () => say(x + t); g('c')()",
        "b ca",
    );
    check(
        JavaScript,
        "module.exports = { up() { say('u') } }; exports.down = async () => say('d'); module.exports.up(); exports.down()",
        "u d",
    );
}

#[test]
fn loops_over_literals_are_unrolled() {
    check(
        Python,
        "l = ['a']\nl.append('b')\nfor k, v in {'x': l}.items():\n  for i in [j + k for j in v if j != 'c']:\n    say(i)",
        "ax bx",
    );
    check(
        Ruby,
        "%w[a b c].each do |x|\n next if x == 'b'\n say x\nend\n{ k: 'v' }.each { |k, v| say \"#{k}#{v}\" }",
        "a c kv",
    );
    check(
        JavaScript,
        "const l = []; ['a', 'b'].forEach(x => l.push(x)); for (const x of l.map(y => y + '!')) say(x)",
        "a! b!",
    );
}

#[test]
fn code_that_may_not_be_reached_is_conditional() {
    check(
        Python,
        "t = 'a'\nif x:\n  t = 'b'\n  say(t)\nelif 1 == 2:\n  say('no')\nelse:\n  say('c')\nsay(t)",
        "b? c? _",
    );
    check(
        Python,
        "def f():\n  if x:\n    return\n  say('a')\nf()\nfor r in rows:\n  if r:\n    continue\n  say(r)\nsay('b')",
        "a? _? b",
    );
    check(
        Python,
        "try:\n  say('a')\nexcept E:\n  pass\ntry:\n  say('b')\nexcept E:\n  raise\nfinally:\n  say('c')",
        "a? b c",
    );
    check(
        Ruby,
        "case :a\nwhen :b then say 'b'\nwhen :c, :a then say 'a'\nelse say 'e'\nend\nsay 'u' unless x\nraise 'no' if y\nsay 'z'",
        "a u? z",
    );
    check(
        JavaScript,
        "const l = ['a', 'b']; for (let i = 0; i < 2; i++) { say(l[i]) }\nx && say('c'); say('d')",
        "_? c? d",
    );
}

#[test]
fn a_recursion_over_unknown_values_is_cut_short() {
    check(Python, "def f(x):\n  for y in x:\n    f(y)\nf(data)\nsay('a')", "a");
}

#[test]
fn endless_code_ends() {
    check(Python, "def f():\n  f()\nf()\nsay('a')", "");
    check(JavaScript, "function f(s) { return f(s + s) + f(s + s) }\nf('a'); say('a')", "");
}
