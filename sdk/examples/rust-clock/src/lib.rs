//! A plugin in Rust, with no crates: the tool `clock` gives the Unix time. The types are those of piso/abi.h.
use std::os::raw::{c_char, c_void};
use std::time::{SystemTime, UNIX_EPOCH};

#[repr(C)]
struct Text(*const u8, usize);

#[repr(C)]
struct Sink {
    context: *mut c_void,
    write: unsafe extern "C" fn(*mut c_void, Text),
}

#[repr(C)]
struct Host {
    size: u32,
    context: *mut c_void,
    call: unsafe extern "C" fn(*mut c_void, Text, Text, Sink) -> i32,
}

#[repr(C)]
pub struct Plugin {
    size: u32,
    abi_major: u32,
    version: *const c_char,
    description: *const c_char,
    create: unsafe extern "C" fn(*const Host) -> *const Host,
    invoke: unsafe extern "C" fn(*const Host, u64, Text, Text, Sink) -> i32,
    cancel: Option<unsafe extern "C" fn(*const Host, u64)>,
    destroy: Option<unsafe extern "C" fn(*const Host)>,
}

// Its pointers lead to constants.
unsafe impl Sync for Plugin {}

fn text(string: &str) -> Text {
    Text(string.as_ptr(), string.len())
}

/// With no state of its own, the instance is simply the host.
unsafe extern "C" fn create(host: *const Host) -> *const Host {
    host
}

unsafe extern "C" fn invoke(host: *const Host, _id: u64, handler: Text, _input: Text, result: Sink) -> i32 {
    if std::slice::from_raw_parts(handler.0, handler.1) == b"init" {
        let tool = r#"{"name": "clock", "description": "The Unix time in seconds", "handler": "clock"}"#;
        return ((*host).call)((*host).context, text("register_tool"), text(tool), result);
    }
    let seconds = SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |time| time.as_secs());
    (result.write)(result.context, text(&format!(r#"{{"content": "{seconds}"}}"#)));
    0
}

#[no_mangle]
#[allow(non_upper_case_globals)]
pub static piso_plugin_entry: Plugin = Plugin {
    size: std::mem::size_of::<Plugin>() as u32,
    abi_major: 1,
    version: "1.0.0\0".as_ptr().cast(),
    description: "Tells the time\0".as_ptr().cast(),
    create,
    invoke,
    cancel: None,
    destroy: None,
};
