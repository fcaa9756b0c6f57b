//! Reading the fields of records, which reflection refuses when their module does not open them.

use jni::objects::JObject;

use crate::boundary::natives;

natives!(in scope.RecordFields:
    fn readField<'l>(
        jvm: &mut Jvm,
        record: JObject<'l>,
        field: JObject<'l>,
    ) -> Result<JObject<'l>> {
        let raw = jvm.raw();
        jvm.with(|env| {
            // SAFETY: the method is private, and its one caller checks that `field` is a
            // reference-typed instance field of the class of `record`.
            unsafe {
                let id = ((**raw).v1_2.FromReflectedField)(raw, field.as_raw());
                if id.is_null() || env.exception_check() {
                    return Err(jni::errors::Error::JavaException);
                }
                Ok(JObject::from_raw(env, ((**raw).v1_1.GetObjectField)(raw, record.as_raw(), id)))
            }
        })
    }
);
