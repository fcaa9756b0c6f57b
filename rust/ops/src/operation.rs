//! An operation as a value, and the macro that makes one of a function.

use heck::ToLowerCamelCase;
use tenure_backend::common_device;
use tenure_ir::{Device, Result, error};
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
    /// Whether it takes complex numbers. Any other operation refuses them before it runs.
    pub takes_complex: bool,
    /// The Java record that holds its several results, if that is not a list.
    pub record: Option<&'static str>,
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
    /// As a static method of `FFT`.
    Fourier,
}

/// One parameter of an operation.
pub struct Param {
    /// Its name, in snake case.
    pub name: &'static str,
    /// What it takes.
    pub kind: ParamKind,
    /// Its type as it is written, which tells the aliases of an operand apart.
    pub written: &'static str,
    /// Whether it is an `Option`, which callers may leave out.
    pub optional: bool,
    /// The literal that stands in for it. Callers that give it give all earlier such ones too.
    pub default: Option<&'static str>,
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
        let result = if cx.device() == Device::Cpu && arguments.iter().all(Value::is_plain) {
            body(cx, arguments)
        } else {
            self.check_complex(arguments)
                .and_then(|()| self.device(arguments))
                .and_then(|device| body(cx.on(device)?, arguments))
        };
        result.map_err(|error| error.about(self.java_name()))
    }

    #[inline(never)]
    fn check_complex(&self, arguments: &[Value]) -> Result<()> {
        match arguments.iter().flat_map(Value::dtypes).find(|dtype| dtype.is_complex()) {
            Some(dtype) if !self.takes_complex => Err(error!(
                DType,
                "it is not defined for {dtype}. Choose real(), imag() or abs() first."
            )),
            _ => Ok(()),
        }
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
        let is_step =
            ["floor", "ceil", "trunc", "round", "floor_divide", "spacing", "tree_ensemble"];
        let name = self.name();
        name != "stop_gradient" && !name.ends_with("_like") && !is_step.contains(&name)
    }
}

/// Declares functions as written, and records them in a constant `OPERATIONS`.
///
/// Each is marked `#[java(method)]`, `#[java(function)]` or `#[java(fft)]` (see [`Form`]). It may then
/// be marked `#[takes(complex)]` and `#[record(Name)]`, and a parameter may be marked
/// `#[default(literal)]`. It returns `Result<Array>` or `Result<Arrays>`. `CONTRIBUTING.md` walks through an example.
macro_rules! operations {
    ($(
        $(#[doc = $doc:literal])+
        #[java($form:ident)]
        $(#[takes($complex:ident)])?
        $(#[record($record:ident)])?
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
                takes_complex: $crate::operation::operations!(@takes $($complex)?),
                record: $crate::operation::operations!(@default $($record)?),
                params: &[$($crate::operation::Param {
                    name: stringify!($param),
                    kind: <$type as $crate::parameter::Parameter>::KIND,
                    written: stringify!($type),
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
    (@fft) => { $crate::operation::Form::Fourier };
    (@takes) => { false };
    (@takes complex) => { true };
    (@default) => { None };
    (@default $default:literal) => { Some(stringify!($default)) };
    (@default $name:ident) => { Some(stringify!($name)) };
}

pub(crate) use operations;
