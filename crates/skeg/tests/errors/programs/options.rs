//! Mistakes in the options of a kind.

macro_rules! kind {
    ($($item:item)*) => {$(
        const _: () = {
            #[derive(skeg::CustomResource)]
            #[skeg(group = "example.com", version = "v1", kind = "Net")]
            $item
        };
    )*};
}

kind! {
    #[skeg(namespaced)] struct Spec;
    //^ unknown option; here `skeg` takes `group`, `version`, `kind`, `root`, `scope`
    #[skeg(kind = "Other")] struct Spec;
    //^ this option is given twice
    #[skeg(scope = "cluster")] struct Spec;
    //^ must be one of "Namespaced", "Cluster"
    #[skeg(plural = "Nets")] struct Spec;
    //^ "Nets" is not a valid plural
    #[skeg(short_names("n", "n"))] struct Spec;
    //^ this is given twice
    #[skeg(categories("a b"))] struct Spec;
    //^ "a b" is not a valid category
    #[skeg(annotation("a b" = ""))] struct Spec;
    //^ "a b" is not a valid key
    #[skeg(label("a" = "b c"))] struct Spec;
    //^ "b c" is not a valid value
    #[skeg(label("a" = "b", "a" = "c"))] struct Spec;
    //^ this key is given twice
    #[skeg(column(name = "A"))] struct Spec;
    //^ `path` is missing
    #[skeg(column(name = "A", path = "spec.a"))] struct Spec;
    //^ must be a JSONPath that starts with a dot
    #[skeg(column(name = "A", path = ".spec.a["))] struct Spec;
    //^ invalid JSONPath
    #[skeg(column(name = "A", path = ".spec.a", type = "text"))] struct Spec;
    //^ must be one of "string", "integer", "number", "boolean", "date"
    #[skeg(selectable = ".metadata.name")] struct Spec;
    //^ must be a path of field names that starts with `.spec.` or `.status.`
    #[skeg(selectable = ".spec.a[0]")] struct Spec;
    //^ must be a path of field names
    #[skeg(selectable = ".spec.a", selectable = ".spec.b", selectable = ".spec.c", selectable = ".spec.d", selectable = ".spec.e", selectable = ".spec.f", selectable = ".spec.g", selectable = ".spec.h", selectable = ".spec.i")] struct Spec;
    //^ at most 8 fields can be selectable
    #[skeg(scale(spec_replicas = ".spec.n"))] struct Spec;
    //^ `status_replicas` is missing
    #[skeg(scale(spec_replicas = ".status.n"))] struct Spec;
    //^ must be a path of field names that starts with `.spec.`
    #[skeg(scale(spec_replicas = ".spec.n", status_replicas = ".status.n"))] struct Spec;
    //^ `scale` reads the status, so it needs `status = TYPE`
    #[skeg(deprecated = "a\nb")] struct Spec;
    //^ must be 1 to 256 bytes of printable text
    #[skeg(object(immutable))] struct Spec;
    //^ unknown option; here `skeg` takes `rule`, `message`
}
