#include "plugins/boundary/elf_check.hpp"

#include <cstring>

#include <link.h>

#include "plugins/boundary/endpoint.hpp"

namespace piso::plugins {
namespace {

void require_range(std::string_view image, std::uint64_t offset, std::uint64_t size) {
  if (offset > image.size() || size > image.size() - offset) throw Refusal("the file is truncated");
}

template <typename Record>
Record record_at(std::string_view image, std::uint64_t offset) {
  require_range(image, offset, sizeof(Record));
  Record record;
  std::memcpy(&record, image.data() + offset, sizeof(Record));
  return record;
}

}  // namespace

void check_plugin_image(std::string_view image) {
  if (!image.starts_with(ELFMAG)) throw Refusal("it is not a shared object");
  const auto header = record_at<ElfW(Ehdr)>(image, 0);
  if (header.e_type != ET_DYN) throw Refusal("it is not a shared object");
  if (header.e_phentsize != sizeof(ElfW(Phdr))) throw Refusal("it is built for another kind of machine");

  require_range(image, header.e_shoff, std::uint64_t{header.e_shnum} * header.e_shentsize);
  for (std::uint64_t index = 0; index < header.e_phnum; ++index) {
    const auto segment = record_at<ElfW(Phdr)>(image, header.e_phoff + index * header.e_phentsize);
    if (segment.p_filesz > 0) require_range(image, segment.p_offset, segment.p_filesz);
  }
  if (image.find(kEntrySymbol) == std::string_view::npos) {
    throw Refusal("it is not a piso plugin: it does not export {}", kEntrySymbol);
  }
}

}  // namespace piso::plugins
