#pragma once

// The commands of the `halocart` program. All ranks of MPI_COMM_WORLD run one and share its
// reading, and rank 0 prints. Each returns the exit status, or throws Error on every rank.

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace halocart::tool {

int inspect(const std::string& path);
int verify(const std::vector<std::string>& files);

struct DiffRequest {
  std::array<std::string, 2> files;
  std::optional<double> tolerance;
  std::vector<std::string> fields;  ///< none: all, and the metadata
};
int diff(const DiffRequest& request);

struct ProbeRequest {
  std::string file;
  std::string field;
  std::vector<std::string> at;
  std::vector<std::array<std::string, 3>> lines;
  std::string point_list;
  std::string interpolation;  ///< empty: that of the run
  bool verify = true;
};
int probe(const ProbeRequest& request);

struct PlotRequest {
  std::string file;
  std::vector<std::string> names;  ///< one field, or some of a log's columns
  std::string slice;               ///< empty: the middle of the thinnest axis
  std::vector<std::string> line;   ///< none, or its two ends
  std::string interpolation;       ///< along the line; empty: that of the run
  std::string output;
  std::string component;      ///< a number or a name; empty: all
  std::vector<double> range;  ///< none, or its two ends
  bool logarithmic = false;
  bool verify = true;
};
int plot(const PlotRequest& request);

struct DoctorRequest {
  std::string directory = ".";
  double timeout = 60;  ///< seconds for one check
};
int doctor(const DoctorRequest& request);

}  // namespace halocart::tool
