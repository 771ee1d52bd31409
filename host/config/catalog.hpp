#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/files.hpp"
#include "base/json_fwd.hpp"

namespace piso {

/// The model lists of the built-in providers: those that were compiled in, and over them the ones that pi has fetched
/// since. A lookup of one model parses only that model, so the size of the lists costs a start nothing.
class Catalog {
 public:
  /// `store_file` is pi's models-store.json, which is read at the first lookup.
  explicit Catalog(Path store_file);
  ~Catalog();

  /// Returns entries in the form of models.json, of which a later one replaces an earlier one with its id. If `only` is
  /// not empty, just those with that id are returned. `one_endpoint` drops the address and format from pi's entries.
  Json models(const std::string& provider, std::string_view only, bool one_endpoint);

  /// Why pi's lists are not used; empty if they are, or if there are none.
  const std::string& fault() const { return fault_; }

 private:
  struct Store;

  void read_store();

  Path store_file_;
  std::unique_ptr<Store> store_;
  std::string fault_;
};

}  // namespace piso
