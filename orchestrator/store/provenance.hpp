#pragma once

#include "store/database.hpp"
#include "worker/job.hpp"

namespace ccsflow {

/// How a result was made.
struct Origin {
  std::string key;
  std::string task;
  std::int64_t run = 0;
  std::string script{};
  /// What the key is the digest of: "stage", "script", "plugin NAME", "parameter NAME",
  /// "input NAME" and "tool NAME".
  StringMap parts{};
  std::vector<std::pair<std::string, std::string>> inputs{};  ///< name, list id
};

/// An output of the result `key`, or the outside file `name` if there is no key.
struct Source {
  std::string key;
  std::string name;
  std::string digest;
};

/// A file outside the work folder, as last seen.
struct KnownFile {
  FileState state;
  std::string key{};  ///< the result that a published file is a copy of
};

class Provenance {
 public:
  enum class Role { kInput, kPublished };

  explicit Provenance(Database& database) : database_(database) {}

  void save(const Origin& origin, const Record& record);
  void update(const std::string& key, const Record& record);
  std::optional<Record> record(const std::string& key);
  std::optional<Origin> origin(const std::string& key);
  /// The outputs with this content, newest first.
  std::vector<Source> makers_of(const std::string& digest);

  /// Returns the list's id.
  std::string save_list(const std::vector<Source>& members);
  std::vector<Source> list(const std::string& id);

  std::optional<KnownFile> file(const std::string& path, Role role);
  void save_file(const std::string& path, Role role, const KnownFile& file);
  Strings paths();
  /// The files that were published under `folder`, by their paths from there.
  std::map<std::string, KnownFile> published_in(const fs::path& folder);

 private:
  Database& database_;
};

}  // namespace ccsflow
