//! The `json!` macro.

/// Builds a `Json` with the syntax of `serde_json::json!`. Interpolated `Json` values stay exact.
///
/// The `@items` and `@members` rules take one entry at a time. Each comes twice: for an entry
/// that is a single token tree, such as `null` or `{...}`, and for any other expression.
macro_rules! json {
    (null) => { $crate::base::json::Json::Null };

    ([ $($items:tt)* ]) => {
        $crate::base::json::Json::Array($crate::base::json::json!(@items [] $($items)*))
    };
    (@items [$($done:expr,)*]) => { vec![$($done),*] };
    (@items [$($done:expr,)*] $item:tt $(, $($rest:tt)*)?) => {
        $crate::base::json::json!(
            @items [$($done,)* $crate::base::json::json!($item),] $($($rest)*)?
        )
    };
    (@items [$($done:expr,)*] $item:expr $(, $($rest:tt)*)?) => {
        $crate::base::json::json!(
            @items [$($done,)* $crate::base::json::Json::from($item),] $($($rest)*)?
        )
    };

    ({ $($members:tt)* }) => {{
        #[allow(unused_mut)]
        let mut object = $crate::base::json::Json::object();
        $crate::base::json::json!(@members object $($members)*);
        object
    }};
    (@members $object:ident) => {};
    (@members $object:ident $key:tt : $value:tt $(, $($rest:tt)*)?) => {
        $object.set($key, $crate::base::json::json!($value));
        $($crate::base::json::json!(@members $object $($rest)*);)?
    };
    (@members $object:ident $key:tt : $value:expr $(, $($rest:tt)*)?) => {
        $object.set($key, $value);
        $($crate::base::json::json!(@members $object $($rest)*);)?
    };

    (($value:expr)) => { $crate::base::json::Json::from($value) };
    ($value:expr) => { $crate::base::json::Json::from($value) };
}
pub(crate) use json;
