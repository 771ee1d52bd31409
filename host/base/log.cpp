#include "base/log.hpp"

#include <mutex>

#include <spdlog/logger.h>
#include <spdlog/sinks/rotating_file_sink.h>

#include "base/text.hpp"

namespace piso {

class Log::Sink {
 public:
  explicit Sink(Path file) : file_(std::move(file)) {}

  void write(spdlog::level::level_enum level, std::string_view line) {
    std::call_once(opened_, [this] { open(); });
    if (logger_) logger_->log(level, spdlog::string_view_t(strip_controls(line)));
  }

 private:
  void open() {
    constexpr std::size_t kFileBytes = 4 << 20;
    constexpr std::size_t kOldFiles = 2;
    try {
      make_directories(file_.parent_path(), 0700);
      logger_.emplace("piso", std::make_shared<spdlog::sinks::rotating_file_sink_mt>(file_, kFileBytes, kOldFiles));
    } catch (const std::exception&) {
      return;  // A read-only agent dir must work.
    }
    logger_->set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %P %l %v", spdlog::pattern_time_type::utc);
    logger_->set_error_handler([](const std::string&) {});
    logger_->flush_on(spdlog::level::info);
  }

  Path file_;
  std::once_flag opened_;
  std::optional<spdlog::logger> logger_;
};

Log::Log(Path file) : sink_(std::make_shared<Sink>(std::move(file))) {}

void Log::info(std::string_view line) const {
  if (sink_) sink_->write(spdlog::level::info, line);
}

void Log::warn(std::string_view line) const {
  if (sink_) sink_->write(spdlog::level::warn, line);
}

void Log::error(std::string_view line) const {
  if (sink_) sink_->write(spdlog::level::err, line);
}

}  // namespace piso
