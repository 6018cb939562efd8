//! The modules and names that come with Python.

use std::collections::HashSet;
use std::sync::LazyLock;

const MODULES: &str = "\
    __future__ abc aifc argparse array ast asynchat asyncio asyncore atexit audioop base64 bdb \
    binascii bisect builtins bz2 cProfile calendar cgi cgitb chunk cmath cmd code codecs codeop \
    collections colorsys compileall concurrent configparser contextlib contextvars copy copyreg \
    crypt csv ctypes curses dataclasses datetime dbm decimal difflib dis distutils doctest email \
    encodings ensurepip enum errno faulthandler fcntl filecmp fileinput fnmatch fractions ftplib \
    functools gc genericpath getopt getpass gettext glob graphlib grp gzip hashlib heapq hmac \
    html http imaplib imghdr imp importlib inspect io ipaddress itertools json keyword lib2to3 \
    linecache locale logging lzma mailbox mailcap marshal math mimetypes mmap modulefinder \
    msilib msvcrt multiprocessing netrc nis nntplib nt ntpath nturl2path numbers opcode operator \
    optparse os ossaudiodev pathlib pdb pickle pickletools pipes pkgutil platform plistlib \
    poplib posix posixpath pprint profile pstats pty pwd py_compile pyclbr pydoc pydoc_data \
    pyexpat queue quopri random re readline reprlib resource rlcompleter runpy sched secrets \
    select selectors shelve shlex shutil signal site smtpd smtplib sndhdr socket socketserver \
    spwd sqlite3 sre_compile sre_constants sre_parse ssl stat statistics string stringprep \
    struct subprocess sunau symtable sys sysconfig syslog tabnanny tarfile telnetlib tempfile \
    termios textwrap threading time timeit tkinter token tokenize tomllib trace traceback \
    tracemalloc tty turtle types typing unicodedata unittest urllib uu uuid venv warnings wave \
    weakref webbrowser winreg winsound wsgiref xdrlib xml xmlrpc zipapp zipfile zipimport zlib \
    zoneinfo";

const BUILT_INS: &str = "\
    ArithmeticError AssertionError AttributeError BaseException BaseExceptionGroup \
    BlockingIOError BrokenPipeError BufferError BytesWarning ChildProcessError \
    ConnectionAbortedError ConnectionError ConnectionRefusedError ConnectionResetError \
    DeprecationWarning EOFError Ellipsis EncodingWarning EnvironmentError Exception \
    ExceptionGroup FileExistsError FileNotFoundError FloatingPointError FutureWarning \
    GeneratorExit IOError ImportError ImportWarning IndentationError IndexError InterruptedError \
    IsADirectoryError KeyError KeyboardInterrupt LookupError MemoryError ModuleNotFoundError \
    NameError NotADirectoryError NotImplemented NotImplementedError OSError OverflowError \
    PendingDeprecationWarning PermissionError ProcessLookupError RecursionError ReferenceError \
    ResourceWarning RuntimeError RuntimeWarning StopAsyncIteration StopIteration SyntaxError \
    SyntaxWarning SystemError SystemExit TabError TimeoutError TypeError UnboundLocalError \
    UnicodeDecodeError UnicodeEncodeError UnicodeError UnicodeTranslateError UnicodeWarning \
    UserWarning ValueError Warning ZeroDivisionError abs aiter all anext any ascii bin bool \
    breakpoint bytearray bytes callable chr classmethod compile complex delattr dict dir divmod \
    enumerate eval exec filter float format frozenset getattr globals hasattr hash hex id input \
    int isinstance issubclass iter len list locals map max memoryview min next object oct open \
    ord pow print property range repr reversed round set setattr slice sorted staticmethod str \
    sum super tuple type vars zip";

const ERROR_MEMBERS: &str = "\
    add_note args characters_written code derive encoding end end_lineno end_offset errno \
    exceptions filename filename2 lineno message msg name obj object offset path reason split \
    start strerror subgroup text value winerror with_traceback";
const COLLECTION_MEMBERS: &str = "\
    add append clear copy count difference difference_update discard extend fromkeys get index \
    insert intersection intersection_update isdisjoint issubset issuperset items keys pop popitem \
    remove reverse setdefault sort symmetric_difference symmetric_difference_update union update \
    values";

/// Of the bases outside a project, only Python's own errors and collections have known members.
pub(super) fn may_supply(base: &str, member: &str) -> bool {
    let is_error = ["Error", "Exception", "Warning"].iter().any(|it| base.ends_with(it));
    let members = match base {
        "dict" | "list" | "set" | "frozenset" | "tuple" => COLLECTION_MEMBERS,
        _ if is_error && is_built_in(base) => ERROR_MEMBERS,
        _ => return true,
    };
    super::syntax::is_special(member) || members.split(' ').any(|it| it == member)
}

pub(super) fn is_standard(module: &str) -> bool {
    static ALL: LazyLock<HashSet<&str>> = LazyLock::new(|| MODULES.split(' ').collect());
    ALL.contains(module)
}

pub(super) fn is_built_in(name: &str) -> bool {
    static ALL: LazyLock<HashSet<&str>> = LazyLock::new(|| BUILT_INS.split(' ').collect());
    ALL.contains(name)
}
