#include "plugins/boundary/elf_check.hpp"

#include <cstdlib>
#include <cstring>
#include <memory>

#include <cxxabi.h>
#include <link.h>

#include "plugins/boundary/endpoint.hpp"

namespace piso::plugins {
namespace {

void require_range(std::string_view image, std::uint64_t offset, std::uint64_t size) {
  if (offset > image.size() || size > image.size() - offset) throw NotAPlugin("the file is truncated");
}

template <typename Record>
Record record_at(std::string_view image, std::uint64_t offset) {
  require_range(image, offset, sizeof(Record));
  Record record;
  std::memcpy(&record, image.data() + offset, sizeof(Record));
  return record;
}

std::string demangled(const std::string& symbol) {
  const std::unique_ptr<char, void (*)(void*)> name(abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr),
                                                    std::free);
  return name ? name.get() : symbol;
}

}  // namespace

void check_plugin_image(std::string_view image) {
  if (!image.starts_with(ELFMAG)) throw NotAPlugin("it is not a shared object");
  const auto header = record_at<ElfW(Ehdr)>(image, 0);
  if (header.e_type != ET_DYN) throw NotAPlugin("it is not a shared object");
  if (header.e_phentsize != sizeof(ElfW(Phdr))) throw NotAPlugin("it is built for another kind of machine");

  require_range(image, header.e_shoff, std::uint64_t{header.e_shnum} * header.e_shentsize);
  for (std::uint64_t index = 0; index < header.e_phnum; ++index) {
    const auto segment = record_at<ElfW(Phdr)>(image, header.e_phoff + index * header.e_phentsize);
    if (segment.p_filesz > 0) require_range(image, segment.p_offset, segment.p_filesz);
  }
  if (image.find(kEntrySymbol) == std::string_view::npos) {
    throw NotAPlugin("it is not a piso plugin: it does not export {}", kEntrySymbol);
  }
}

std::string shared_variable_in(std::string_view image) {
  const auto header = record_at<ElfW(Ehdr)>(image, 0);
  const auto section = [&](std::uint64_t index) {
    return record_at<ElfW(Shdr)>(image, header.e_shoff + index * header.e_shentsize);
  };
  for (std::uint64_t index = 0; index < header.e_shnum; ++index) {
    const auto table = section(index);
    if (table.sh_type != SHT_DYNSYM) continue;
    for (std::uint64_t place = 0; place < table.sh_size; place += sizeof(ElfW(Sym))) {
      const auto symbol = record_at<ElfW(Sym)>(image, table.sh_offset + place);
      if (ELF64_ST_BIND(symbol.st_info) != STB_GNU_UNIQUE || symbol.st_shndx >= header.e_shnum) continue;
      if ((section(symbol.st_shndx).sh_flags & SHF_WRITE) == 0) continue;
      const std::uint64_t start = section(table.sh_link).sh_offset + symbol.st_name;
      require_range(image, start, 0);
      std::string name = demangled(std::string(image.substr(start, image.find('\0', start) - start)));
      // These are the libraries' constants, which are written only when the file is loaded.
      if (!name.starts_with("std::") && !name.starts_with("piso::sdk::")) return name;
    }
  }
  return {};
}

}  // namespace piso::plugins
