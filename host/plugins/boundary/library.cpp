#include "plugins/boundary/library.hpp"

#include <cstddef>
#include <utility>
#include <vector>

#include <boost/dll/shared_library.hpp>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.hpp"
#include "base/utility.hpp"
#include "plugins/boundary/elf_check.hpp"

namespace piso::plugins {
namespace {

constexpr std::size_t kFirstEntrySize = offsetof(piso_plugin, destroy) + sizeof(piso_plugin::destroy);

piso_text to_abi(std::string_view text) { return {text.data(), text.size()}; }
std::string_view from_abi(piso_text text) { return {text.data, text.size}; }
std::string or_empty(const char* text) { return text != nullptr ? text : ""; }

/// A file that has been checked and is ready to load.
struct Image {
  Path path;
  Fd copy;  ///< What `path` leads to, if it is a private copy. The loaded library does not need it.
  std::string shared_state;
};

Image private_copy(const Path& file, std::string_view bytes) {
  Image image{.copy = Fd(memfd_create(file.filename().native().substr(0, 200).c_str(), MFD_CLOEXEC))};
  struct stat status{};
  if (!image.copy || !write_all(image.copy.get(), bytes) || fstat(image.copy.get(), &status) != 0) {
    throw_errno("cannot copy it");
  }
  // The dynamic loader takes a path that it has seen for the library that it loaded then, and descriptors' numbers are
  // used again. So the path spells the bits of the copy's inode number, in steps that lead nowhere.
  std::string path = fmt::format("/proc/{}/fd/", getpid());
  for (ino_t bits = status.st_ino; bits != 0; bits /= 2) path += bits % 2 == 0 ? "./" : "../fd/";
  image.path = path + std::to_string(image.copy.get());
  return image;
}

Image checked_image(const Path& file, Library::Loading loading) {
  const Fd fd(::open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (!fd || fstat(fd.get(), &status) != 0) throw NotAPlugin("{}", std::generic_category().message(errno));
  const auto size = static_cast<std::size_t>(status.st_size);
  void* const mapping = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fd.get(), 0);
  if (mapping == MAP_FAILED) throw NotAPlugin("it is not a shared object");
  const ScopeExit unmap([&] { munmap(mapping, size); });

  const std::string_view bytes(static_cast<const char*>(mapping), size);
  check_plugin_image(bytes);
  if (loading == Library::Loading::InPlace) return {.path = file};
  if (contains(bytes, "$ORIGIN")) {
    // A copy could not find the libraries that lie beside the file.
    return {.path = file, .shared_state = "all of its code, because it finds its libraries through $ORIGIN"};
  }
  Image image = private_copy(file, bytes);
  if (const std::string variable = shared_variable_in(bytes); !variable.empty()) {
    image.shared_state = fmt::format("the variable {}, because it was built without -fvisibility=hidden", variable);
  }
  return image;
}

const piso_plugin& load_entry(const Path& path) {
  namespace mode = boost::dll::load_mode;
  std::error_code failed;
  const boost::dll::shared_library library(path, failed, mode::rtld_now | static_cast<mode::type>(RTLD_NODELETE));
  if (failed) throw NotAPlugin("{}", replace_all(or_empty(dlerror()), path.native() + ": ", ""));
  if (!library.has(kEntrySymbol)) throw NotAPlugin("it is not a piso plugin: it does not export {}", kEntrySymbol);

  const auto& entry = library.get<const piso_plugin>(kEntrySymbol);
  if (entry.abi_major != PISO_ABI_MAJOR) {
    throw NotAPlugin("it is built for ABI {}, and this piso has ABI {}", entry.abi_major, PISO_ABI_MAJOR);
  }
  if (entry.size < kFirstEntrySize || entry.create == nullptr || entry.invoke == nullptr) {
    throw NotAPlugin("its {} lacks size, create or invoke", kEntrySymbol);
  }
  return entry;
}

}  // namespace

Library::Library(Path file, Loading loading, Caller caller)
    : file_(std::move(file)), loading_(loading), caller_(std::move(caller)) {}

Library::~Library() {
  if (instance_ != nullptr && plugin_->destroy != nullptr) plugin_->destroy(instance_);
}

Manifest Library::open() {
  const Image image = checked_image(file_, loading_);
  plugin_ = &load_entry(image.path);
  instance_ = plugin_->create(&host_);
  if (instance_ == nullptr) throw Error("its create() returned NULL");
  return {or_empty(plugin_->version), or_empty(plugin_->description), image.shared_state};
}

Reply Library::invoke(std::uint64_t id, std::string_view handler, std::string_view input, const Caller& caller) {
  const Frame outer = std::exchange(current_frame(), {this, &caller});
  const ScopeExit restore([&] { current_frame() = outer; });
  Reply reply;
  const piso_sink sink{&reply.text,
                       [](void* out, piso_text text) { static_cast<std::string*>(out)->append(from_abi(text)); }};
  reply.ok = plugin_->invoke(instance_, id, to_abi(handler), to_abi(input), sink) == PISO_OK;
  return reply;
}

void Library::cancel(std::uint64_t id) {
  if (instance_ != nullptr && plugin_->cancel != nullptr) plugin_->cancel(instance_, id);
}

const char* Library::running_here() {
  const Library* library = current_frame().library;
  return library != nullptr ? library->file_.c_str() : nullptr;
}

Library::Frame& Library::current_frame() {
  thread_local Frame frame;
  return frame;
}

piso_status Library::call(void* context, piso_text method, piso_text parameters, piso_sink result) {
  const auto* self = static_cast<const Library*>(context);
  const Frame frame = std::exchange(current_frame(), {});
  const Caller& caller = frame.library == self ? *frame.caller : self->caller_;
  const Reply reply = caller(from_abi(method), from_abi(parameters));
  current_frame() = frame;
  if (!reply.text.empty() && result.write != nullptr) result.write(result.context, to_abi(reply.text));
  return reply.ok ? PISO_OK : PISO_ERROR;
}

}  // namespace piso::plugins
