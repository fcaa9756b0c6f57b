//! An operation as a value, and the macro that makes one of a function.

use heck::ToLowerCamelCase;
use tenure_backend::common_device;
use tenure_ir::{Device, Result};
use tenure_memory::Array;

use crate::parameter::mismatch;
use crate::{Context, ParamKind, Value};

/// One operation, as `operations!` records it.
pub struct Operation {
    pub(crate) name: &'static str,
    /// The lines of its doc comment, in Markdown.
    pub doc: &'static [&'static str],
    /// Where Java has it.
    pub form: Form,
    /// What it takes, after the context.
    pub params: &'static [Param],
    pub(crate) body: Body,
}

/// The result of an operation that gives several arrays: Java's `List<NDArray>`.
pub type Arrays = Vec<Array>;

/// An operation's function, named after the type of its result.
pub(crate) enum Body {
    Array(fn(Context, &[Value]) -> Result<Array>),
    Arrays(fn(Context, &[Value]) -> Result<Arrays>),
}

/// Where Java has an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// As a method of its first parameter, an `NDArray` or a `Generator`.
    Method,
    /// As a static method of `ND`.
    Function,
}

/// One parameter of an operation.
pub struct Param {
    /// Its name, in snake case.
    pub name: &'static str,
    /// What it takes.
    pub kind: ParamKind,
    /// Whether it is an `Option`, which callers may leave out.
    pub optional: bool,
    /// The literal that stands in for it. Callers that give it give all earlier such ones too.
    pub default: Option<&'static str>,
}

impl Param {
    /// Whether it is an optional array. Java may pass null for one, since overloads that left out
    /// different arrays would have the same signature.
    pub fn is_nullable(&self) -> bool {
        self.optional && self.kind == ParamKind::Array
    }
}

impl Operation {
    /// Its name, in snake case.
    pub fn name(&self) -> &'static str {
        self.name.trim_start_matches("r#")
    }

    /// Whether it gives a list of arrays, and not one.
    pub fn gives_list(&self) -> bool {
        matches!(self.body, Body::Arrays(_))
    }

    /// Runs an operation that gives one array, on one value per parameter. An error starts with
    /// the operation's name.
    #[inline(always)]
    pub fn run(&self, cx: Context, arguments: &[Value]) -> Result<Array> {
        let Body::Array(body) = self.body else { return Err(mismatch()) };
        self.placed(body, cx, arguments)
    }

    /// As [`Self::run`], for any operation.
    pub fn run_all(&self, cx: Context, arguments: &[Value]) -> Result<Arrays> {
        let Body::Arrays(body) = self.body else { return Ok(vec![self.run(cx, arguments)?]) };
        self.placed(body, cx, arguments)
    }

    /// Runs `body` on the device of the result.
    #[inline(always)]
    fn placed<T>(
        &self,
        body: fn(Context, &[Value]) -> Result<T>,
        cx: Context,
        arguments: &[Value],
    ) -> Result<T> {
        let result = if cx.device() == Device::Cpu && arguments.iter().all(Value::suits_cpu) {
            body(cx, arguments)
        } else {
            self.device(arguments).and_then(|device| body(cx.on(device)?, arguments))
        };
        result.map_err(|error| error.about(self.java_name()))
    }

    /// A required device, or else that of the arrays, with which an optional one must agree. The
    /// default is the CPU.
    #[inline(never)]
    fn device(&self, arguments: &[Value]) -> Result<Device> {
        let mut devices: Vec<_> = arguments.iter().flat_map(Value::devices).collect();
        for (param, value) in self.params.iter().zip(arguments) {
            match *value {
                Value::Device(device) if param.optional => devices.push(device),
                Value::Device(target) => return Ok(target),
                _ => (),
            }
        }
        Ok(common_device(devices)?.unwrap_or(Device::Cpu))
    }

    /// Its name, in camel case.
    pub fn java_name(&self) -> String {
        self.name().to_lower_camel_case()
    }

    /// Whether its float results have any gradient but zero.
    pub fn passes_gradients(&self) -> bool {
        let is_step = ["floor", "ceil", "trunc", "round", "sign", "floor_divide"];
        let name = self.name();
        name != "stop_gradient" && !name.ends_with("_like") && !is_step.contains(&name)
    }
}

/// Declares functions as written, and records them in a constant `OPERATIONS`.
///
/// Each is marked `#[java(method)]` or `#[java(function)]` (see [`Form`]), and a parameter may be marked
/// `#[default(literal)]`. It returns `Result<Array>` or `Result<Arrays>`. `CONTRIBUTING.md` walks through an example.
macro_rules! operations {
    ($(
        $(#[doc = $doc:literal])+
        #[java($form:ident)]
        pub fn $name:ident(
            $cx:tt: Context $(, $(#[default($default:literal)])? $param:ident: $type:ty)* $(,)?
        ) -> Result<$result:ident> $body:block
    )+) => {
        $(
            $(#[doc = $doc])+
            #[inline]
            pub fn $name($cx: Context $(, $param: $type)*) -> Result<$result> $body
        )+

        pub(crate) const OPERATIONS: &[$crate::operation::Operation] = &[$(
            $crate::operation::Operation {
                name: stringify!($name),
                doc: &[$($doc),+],
                form: $crate::operation::operations!(@$form),
                params: &[$($crate::operation::Param {
                    name: stringify!($param),
                    kind: <$type as $crate::parameter::Parameter>::KIND,
                    optional: <$type as $crate::parameter::Parameter>::OPTIONAL,
                    default: $crate::operation::operations!(@default $($default)?),
                }),*],
                body: $crate::operation::Body::$result(|cx, arguments| {
                    let [$($param),*] = arguments else { return Err($crate::parameter::mismatch()) };
                    $name(cx $(, $crate::parameter::Parameter::from_value($param)
                        .ok_or_else($crate::parameter::mismatch)?)*)
                }),
            }
        ),+];
    };
    (@method) => { $crate::operation::Form::Method };
    (@function) => { $crate::operation::Form::Function };
    (@default) => { None };
    (@default $default:literal) => { Some(stringify!($default)) };
}

pub(crate) use operations;
