//! The one error type. Its kind picks the Java exception.

use std::any::Any;
use std::sync::Arc;

/// The result of anything that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// What went wrong. Java's `Failures` maps the discriminants to exception classes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// A bug in Tenure, such as a panic.
    Internal = 0,
    /// A handle whose resource is gone.
    Closed = 1,
    /// Shapes or axes that do not fit.
    Shape = 2,
    /// A dtype that the operation does not take.
    DType = 3,
    /// An index out of range.
    Index = 4,
    /// Any other bad argument.
    Argument = 5,
    /// Memory ran out, and freeing some might help.
    OutOfMemory = 6,
    /// A request past a fixed bound, which a collection would not or should not satisfy.
    TooLarge = 7,
    /// A file whose content is not what it should be.
    Format = 8,
    /// A failed read or write.
    Io = 9,
    /// Something that cannot be done to a traced array, or differentiated.
    Trace = 10,
    /// A device that is missing or has failed, or operands on different ones.
    Device = 11,
    /// A call that was [stopped](crate::cancel).
    Cancelled = 12,
    /// A failure in the user's own code, which the error [carries](Error::thrown).
    Thrown = 13,
}

/// A kind and a message. Boxed, so that a `Result` of a pointer fits in two registers.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", .0.message)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    message: String,
    breaks_guard: bool,
    cause: Option<Arc<dyn Any + Send + Sync>>,
}

impl Error {
    /// An error whose message names the offending values and, if there is one, the way out.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details { kind, message: message.into(), breaks_guard: false, cause: None }))
    }

    /// An error that takes what the user's code threw back to the caller.
    pub fn thrown(cause: Arc<dyn Any + Send + Sync>) -> Self {
        let mut error = Self::new(ErrorKind::Thrown, "an operator's code threw");
        error.0.cause = Some(cause);
        error
    }

    /// What it was [made from](Self::thrown), if that is a `T`.
    pub fn cause<T: Any>(&self) -> Option<&T> {
        self.0.cause.as_ref()?.downcast_ref()
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Says that the cause is a graph that does not hold at some sizes, which tracing again mends.
    pub fn breaking_guard(mut self) -> Self {
        self.0.breaks_guard = true;
        self
    }

    /// Whether it has been through [`Self::breaking_guard`].
    pub fn breaks_guard(&self) -> bool {
        self.0.breaks_guard
    }

    /// Prefixes the message with the operation or file that it concerns.
    #[cold]
    pub fn about(mut self, subject: impl std::fmt::Display) -> Self {
        self.0.message = format!("{subject}: {self}");
        self
    }
}

/// Builds an [`Error`] from the name of a kind and a format string.
#[macro_export]
macro_rules! error {
    ($kind:ident, $($message:tt)+) => {
        $crate::Error::new($crate::ErrorKind::$kind, format!($($message)+))
    };
}

/// Returns an [`error!`] unless the condition holds.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $($error:tt)+) => {{
        let holds: bool = $condition;
        if !holds {
            return Err($crate::error!($($error)+));
        }
    }};
}
