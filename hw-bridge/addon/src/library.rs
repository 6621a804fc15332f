use napi::{Error, Result};
use std::error::Error as _;
use std::ffi::CString;
use std::mem::ManuallyDrop;

/// A shared library that is never unloaded, because GPU runtimes leave threads running.
pub struct Library(ManuallyDrop<libloading::Library>);

impl Library {
    pub fn open(path: &str) -> Result<Self> {
        // SAFETY: runs the initialisers of a vendor's runtime, in a process that exists to take that risk.
        match unsafe { libloading::Library::new(path) } {
            Ok(library) => Ok(Self(ManuallyDrop::new(library))),
            Err(error) => Err(Error::from_reason(match error.source() {
                Some(cause) => format!("{error}: {cause}"),
                None => error.to_string(),
            })),
        }
    }

    /// # Safety
    /// `F` must be the function's true signature.
    pub unsafe fn function<F: Copy>(&self, name: &str) -> Result<F> {
        match self.0.get::<F>(name.as_bytes()) {
            Ok(symbol) => Ok(*symbol),
            Err(_) => Err(Error::from_reason(format!("the runtime has no function {name}"))),
        }
    }

    pub fn has(&self, name: &str) -> bool {
        // SAFETY: the function is never called.
        unsafe { self.function::<unsafe extern "system" fn()>(name) }.is_ok()
    }
}

/// Looks a function up and calls it: `call!(library, name, (value => Type, ...) -> Returned)`. The types are the C
/// signature, so each use must match the vendor's header, and each pointer must be valid as that header asks.
macro_rules! call {
    ($library:expr, $name:expr, ($($value:expr => $type:ty),* $(,)?) -> $returned:ty) => {{
        type Function = unsafe extern "system" fn($($type),*) -> $returned;
        // SAFETY: see above.
        unsafe { $library.function::<Function>($name)?($($value),*) }
    }};
}
pub(crate) use call;

pub fn c_string(text: &str) -> Result<CString> {
    CString::new(text).map_err(|_| Error::from_reason("a name or option holds a NUL character"))
}

/// The text before the first NUL.
pub fn text_of(bytes: &[u8]) -> String {
    let end = bytes.iter().position(|&byte| byte == 0).unwrap_or(bytes.len());
    String::from_utf8_lossy(&bytes[..end]).trim().to_owned()
}

pub fn three(values: &[u32]) -> Result<[u32; 3]> {
    values.try_into().map_err(|_| Error::from_reason("a size needs three dimensions"))
}
