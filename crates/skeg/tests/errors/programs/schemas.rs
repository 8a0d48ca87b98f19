//! Mistakes in constraints, and types that have no structural schema.

macro_rules! parts {
    ($($item:item)*) => {$(
        const _: () = {
            #[derive(skeg::Schema)]
            $item
        };
    )*};
}

#[derive(skeg::Schema)]
struct Tree;

parts! {
    struct Part { #[skeg(max = 1)] a: String }
    //^ unknown option; here `skeg` takes `minimum`, `maximum`
    struct Part { #[skeg(kind = "Net")] a: String }
    //^ unknown option; here `skeg` takes `minimum`
    struct Part { #[skeg(maximum = 1, maximum = 2)] a: String }
    //^ this option is given twice
    struct Part { #[skeg(minimum = "1")] a: String }
    //^ expected a number
    struct Part { #[skeg(pattern = "(a")] a: String }
    //^ error parsing regexp: missing closing )
    struct Part { #[skeg(items(pattern = "(?=a)"))] a: String }
    //^ error parsing regexp: invalid or unsupported Perl syntax
    struct Part { #[skeg(format = "colour")] a: String }
    //^ a server does not check this format
    struct Part { #[skeg(list_type = "bag")] a: String }
    //^ must be one of "atomic", "set", "map"
    struct Part { #[skeg(list_map_keys())] a: String }
    //^ give at least one name
    struct Part { #[skeg(rule = "self >")] a: String }
    //^ ERROR: <input>:1:7: Syntax error
    struct Part { #[skeg(rule = "this > 1")] a: String }
    //^ ERROR: <input>:1:1: undeclared reference to 'this'
    struct Part { #[skeg(rule = "size(self)")] a: String }
    //^ must give a bool, but gives int
    struct Part { #[skeg(rule = "true", message_expression = "1")] a: String }
    //^ must give a string, but gives int
    struct Part { #[skeg(rule = "true", message = " ")] a: String }
    //^ must be one line of text
    struct Part { #[skeg(rule = "true", reason = "Bad")] a: String }
    //^ must be one of "FieldValueInvalid"
    struct Part { #[skeg(immutable, message = "no")] a: String }
    //^ `message` must follow a `rule`
    struct Tree { children: Vec<Tree> }
    //^ `Tree` contains itself, and a CRD cannot be recursive
    enum Tree { Leaf, Fork([Box<Self>; 2]) }
    //^ `Tree` contains itself
    struct Part { #[serde(flatten)] #[skeg(immutable)] a: String }
    //^ a flattened field has no schema of its own: put the options on its type
    enum Part { #[skeg(immutable)] A }
    //^ a variant takes no options: put them on its fields or on the enum
    union Part { a: u8 }
    //^ only structs and enums have schemas

    // These only look recursive.
    struct Tree { a: crate::Tree }
    struct Tree { #[serde(skip)] a: Vec<Tree> }
    struct Tree { #[schemars(with = "String")] a: Vec<Tree> }
}
