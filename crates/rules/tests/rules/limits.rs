use crate::verdict;

const TOO_DEAR: &str = "operation cancelled: actual cost limit exceeded";

#[test]
fn any_nesting_runs_or_is_refused_on_a_small_stack() {
    let forms = [
        ("(", ")"),
        ("[", "]"),
        ("{1: ", "}"),
        ("dyn(", ")"),
        ("1 + ", ""),
        ("1 + (", ")"),
        ("false ? 1 : ", ""),
        ("[1].map(n, ", ")"),
        ("[0, 0][", "]"),
        ("", ".size()"),
    ];
    let run = move || {
        for (open, close) in forms {
            let nested = |depth| verdict(&format!("{}1{}", open.repeat(depth), close.repeat(depth)));
            let refused = |depth| nested(depth).is_err_and(|why| why.contains("recursion"));
            let first_refused = [100, 124, 240, 248, 251].into_iter().find(|depth| refused(*depth));
            assert!(first_refused.is_some_and(|depth| depth > 100) && refused(5000), "{open}{close}");
        }
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(run).unwrap().join().unwrap();
}

#[test]
fn a_long_chain_of_alternatives_is_not_deep() {
    assert_eq!(verdict(&format!("{}true", "false || ".repeat(5000))), Ok(true));
}

#[test]
fn values_cannot_outgrow_memory() {
    let doubled = format!("[self.ints]{}", ".map(a, a + a)".repeat(60));
    let shared = format!("[dyn(1)]{}", ".map(a, dyn([a, a]))".repeat(60));
    let deep = format!("[dyn(1)]{}", ".map(a, dyn([[[[[[[[a]]]]]]]]))".repeat(60));
    let replaced = format!("[self.s]{}", ".map(a, a.replace('', a))".repeat(5));
    for source in [doubled, shared, deep, replaced] {
        assert_eq!(verdict(&format!("{source}.size() > 0 || true")), Err(TOO_DEAR.into()), "{source}");
    }
}

#[test]
fn a_pattern_that_is_not_a_constant_pays_for_its_size() {
    let matches = |pattern: &str| verdict(&format!("self.s.matches(r'{pattern}' + self.words[0]) || true"));
    assert_eq!(matches(&"[a-z]{1000}".repeat(10)), Ok(true));
    assert_eq!(matches(&r"\pL{1000}".repeat(10)), Err(TOO_DEAR.into()));
}

#[test]
fn types_cannot_outgrow_memory() {
    let source = format!("[1]{} == []", ".map(a, {a: a})".repeat(60));
    assert_eq!(verdict(&source), Err("-1:0: expression has a type that is too complex".into()));
}

#[test]
fn no_text_makes_compiling_or_running_panic() {
    let parts = r#"self .s .ints .counts .either .?pair [0] [?1] [] {} ( ) [ ] { } , : ? . - ! + == < && in 1 2u .5 'é' b'\
        r" ''' null a dyn( string( .size() .all(a, .map(a, .optMap(a, .orValue( .format([ '%.2e'
        .split( .substring( has( é `a`"#;
    let parts: Vec<_> = parts.split_whitespace().collect();
    let mut random = fastrand::Rng::with_seed(1);
    let mut ran = 0;
    for _ in 0..20_000 {
        let source: String = (0..random.usize(1..7)).map(|_| parts[random.usize(..parts.len())]).collect();
        ran += usize::from(verdict(&source).is_ok());
    }
    assert!(ran > 100, "only {ran} were valid");
}
