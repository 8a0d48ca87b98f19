//! Mistakes in conversions.

macro_rules! versions {
    ($($item:item)*) => {$(
        const _: () = {
            #[derive(skeg::scheme::Convert)]
            $item
        };
    )*};
}

struct Hub { a: u8 }
enum Mode { On, Off }

versions! {
    struct A;
    //^ name this type's counterpart: `#[convert(hub = TYPE)]`
    #[convert(hub = Hub)] union A { a: u8 }
    //^ only structs and enums can be converted
    #[convert(hub = Hub, hub = Hub)] struct A;
    //^ this option is given twice
    #[convert(hub = Hub, object = Hub)] struct A;
    //^ unknown option; here `convert` takes `hub`, `keep`
    #[convert(hub = Hub)] struct A { #[convert(skip)] a: u8 }
    //^ unknown option; here `convert` takes `rename`, `into_hub`, `from_hub`, `keep`, `key`
    #[convert(hub = Hub)] struct A { #[convert(into_hub = f)] a: u8 }
    //^ a conversion goes both ways: give `into_hub` and `from_hub`
    #[convert(hub = Hub)] struct A { #[convert(key, keep)] a: u8 }
    //^ a key must be the same in both versions, so it takes no functions and no `keep`
    #[convert(hub = Hub)] struct A { #[convert(into_hub = f, from_hub = g, keep = 1)] a: u8 }
    //^ `keep` takes no value beside functions, which give one
    #[convert(hub = Hub)] struct A { #[convert(keep, rename = b)] a: u8 }
    //^ `keep` alone says that the hub lacks this field, but `rename` names it there
    #[convert(hub = Mode)] enum A { On { #[convert(key)] a: u8 } }
    //^ only a struct can have a key
    #[convert(hub = Hub)] struct A { a: String }
    //^ this field is `String` here, but `u8` in the hub
    #[convert(hub = Hub)] struct A { #[convert(into_hub = |a: u8| true, from_hub = |a| a)] a: u8 }
    //^ this function must return `u8` or a `Result` of it, not `bool`
    #[convert(hub = Hub, keep(a))] struct A {}
    //^ a kept field of type `u8` needs a value for objects that never had it
    #[convert(hub = Hub)] struct A { a: u8, #[convert(keep)] b: bool }
    //^ a kept field of type `bool` needs a value for objects that never had it

    // A field or a variant that only one side has.
    #[convert(hub = Hub)] struct A {}
    //^ E0063
    #[convert(hub = Hub)] struct A { a: u8, b: u8 }
    //^ E0026
    //^ E0560
    #[convert(hub = Mode)] enum A { On }
    //^ E0004
    #[convert(hub = Mode)] enum A { On, Off, Auto }
    //^ E0599
}
