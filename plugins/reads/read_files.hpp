#pragma once

#include "lib/hts/bam.hpp"

namespace ccsflow::reads {

/// The files behind one Path of a sheet: the file itself, or the BAMs or FASTQs of a folder.
struct ReadFiles {
  std::vector<std::filesystem::path> filled;  ///< those with a read, in order of name
  std::size_t empty = 0;
  /// Subfolders are not read, since MinKNOW gives each barcode, and so each person, its own.
  std::vector<std::string> unread_folders;
};

/// Refuses a folder with no files of reads, or with several kinds, and any file that is damaged at
/// its start or its end.
ReadFiles list_read_files(const std::filesystem::path& path);

/// One header for the records of all the files. Refuses files whose contigs differ.
bio::Header joint_header(const std::vector<std::filesystem::path>& files);

}  // namespace ccsflow::reads
