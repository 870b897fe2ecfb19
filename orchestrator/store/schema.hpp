#pragma once

#include <array>

namespace ccsflow {

/// Entry N takes a database from version N to N + 1. Released entries never change: add one.
/// Times are milliseconds since the Unix epoch.
inline constexpr std::array kMigrations = {R"sql(
CREATE TABLE runs (
  id INTEGER PRIMARY KEY,
  workflow TEXT NOT NULL,
  subject TEXT NOT NULL,       -- equal for runs of one workflow on the same files and names
  command TEXT NOT NULL,
  folder TEXT NOT NULL,
  outdir TEXT NOT NULL,
  parameters TEXT NOT NULL,    -- JSON object
  host TEXT NOT NULL,
  version TEXT NOT NULL,
  started INTEGER NOT NULL,
  finished INTEGER NOT NULL,
  status TEXT NOT NULL);

-- One row for each attempt, or each use of a cached result.
CREATE TABLE tasks (
  run INTEGER NOT NULL REFERENCES runs,
  id INTEGER NOT NULL,
  name TEXT NOT NULL,
  step TEXT NOT NULL,
  key TEXT NOT NULL,
  status TEXT NOT NULL,
  attempt INTEGER NOT NULL,
  reason TEXT NOT NULL,
  folder TEXT NOT NULL,        -- relative to the work folder
  native_id TEXT NOT NULL,
  submitted INTEGER NOT NULL,
  cpus INTEGER NOT NULL,
  memory INTEGER NOT NULL,
  time_limit INTEGER NOT NULL,
  record TEXT NOT NULL,        -- JSON, as in .result.json; empty where results has it
  PRIMARY KEY (run, id)) WITHOUT ROWID;

-- How each cached result was made. Rows outlive their files, so lineage survives cleaning.
CREATE TABLE results (
  key TEXT PRIMARY KEY,
  task TEXT NOT NULL,
  run INTEGER NOT NULL,
  script TEXT NOT NULL,
  parts TEXT NOT NULL,         -- JSON object: what the key is the digest of
  inputs TEXT NOT NULL,        -- JSON [[input, list]]
  record TEXT NOT NULL);

CREATE TABLE outputs (
  digest TEXT NOT NULL,
  key TEXT NOT NULL,
  output TEXT NOT NULL,
  PRIMARY KEY (digest, key, output)) WITHOUT ROWID;

-- A member is a result's output (key, name) or an outside file (no key; name is its path).
CREATE TABLE list_members (
  list TEXT NOT NULL,
  position INTEGER NOT NULL,
  key TEXT NOT NULL,
  name TEXT NOT NULL,
  digest TEXT NOT NULL,
  PRIMARY KEY (list, position)) WITHOUT ROWID;

-- Inputs, and published results (those with a key), as last seen.
CREATE TABLE files (
  path TEXT NOT NULL,
  published INTEGER NOT NULL,
  digest TEXT NOT NULL,
  stamp TEXT NOT NULL,
  size INTEGER NOT NULL,
  key TEXT NOT NULL,
  PRIMARY KEY (path, published)) WITHOUT ROWID;
)sql"};

}  // namespace ccsflow
