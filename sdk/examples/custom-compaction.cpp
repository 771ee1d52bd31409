// Compacts without a model: what the user said stays word for word, and all else goes.
#include <piso/plugin.hpp>

using namespace piso::sdk;

struct CustomCompaction {
  explicit CustomCompaction(Host host) {
    host.on<event::SessionBeforeCompact>([](event::SessionBeforeCompact& compaction) {
      std::string summary = compaction.previous_summary();
      for (const Json& message : compaction.messages()) {
        if (message["role"] == "user") summary += "The user said: " + text_of(message["content"]) + '\n';
      }
      if (!summary.empty()) compaction.set_summary(summary);
    });
  }
};

PISO_PLUGIN(CustomCompaction, "1.0.0", "Compacts by keeping only the user's words")
