#pragma once

// Labelled examples on disk: a header, then records of 32-bit fields. Each record is a group (the
// read or stretch of genome, for splitting off validation), a label, and the network's input.

#include <boost/interprocess/mapped_region.hpp>
#include <span>

#include "lib/base/text_file.hpp"

namespace ccsflow {

class ExampleWriter {
 public:
  ExampleWriter(const bio::fs::path& path, std::size_t width);

  void add(std::string_view group, float label, std::span<const float> input);
  /// Returns how many were written.
  std::uint64_t close();

 private:
  bio::TextWriter out_;
  std::uint64_t count_ = 0;
};

/// Several files of examples, mapped into memory and so not limited by it.
class Examples {
 public:
  struct Example {
    std::uint32_t group;
    float label;
    std::span<const float> input;
  };

  /// Refuses files whose inputs do not have `width` values.
  Examples(const std::vector<bio::fs::path>& paths, std::size_t width);

  std::size_t size() const { return ends_.empty() ? 0 : ends_.back(); }
  Example operator[](std::size_t index) const;

 private:
  std::size_t width_;
  std::vector<boost::interprocess::mapped_region> files_;
  std::vector<std::size_t> ends_;
};

}  // namespace ccsflow
