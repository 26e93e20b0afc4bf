#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

namespace halocart::tool {

/// The course of `halocart doctor`. Each check is announced before it runs, so that the last line
/// names the cause of a crash. A thread ends the process where a check stalls. All of it is
/// collective.
class Examination {
 public:
  explicit Examination(double timeout);
  Examination(const Examination&) = delete;
  Examination& operator=(const Examination&) = delete;
  ~Examination();

  /// Starts a line, which `conclude` ends.
  void announce(const std::string& check);
  /// `wrong` counts this rank's wrong values. `outcome` is printed where no rank has any.
  void conclude(std::int64_t wrong, const std::string& outcome = "ok");
  /// Ends the line with a failure that all ranks know of.
  void fail(const std::string& reason);
  void warn(const std::string& words);

  /// Prints the verdict, and returns the exit status.
  [[nodiscard]] int finish() const;

 private:
  void watch(double timeout, int rank);

  int failures_ = 0;
  int warnings_ = 0;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::string check_;
  std::int64_t announced_ = 0;  ///< -1 at the end
  std::thread watcher_;
};

/// Lists each rank's host, cores and device, and warns of sharing and of differences. Returns
/// whether the ranks are more than their cores can serve.
bool examine_ranks(Examination& examination);
/// `crowded` says that slow messages are no surprise.
void examine_messages(Examination& examination, bool crowded);

}  // namespace halocart::tool
