#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "conf/expire_rule.hpp"

namespace mayfly {

enum class LogLevel { Debug, Verbose, Notice, Warning, Nothing };

// The service manager to report to. `Auto` means systemd, if it has started the server.
enum class Supervision { Upstart, Systemd, Auto, No };

// Who may do something dangerous. `Local` means clients on loopback or the Unix socket.
enum class Permission { No, Yes, Local };

// The channels that a new user may use.
enum class ChannelDefault { All, None };

// Whether a TLS client has to show a certificate, and which part of one names its user.
enum class ClientCertificates { No, Yes, Optional };
enum class CertificateUser { CommonName, Off, Uri };

enum class SyncPolicy { EverySecond, Always, Never };

enum class EvictionPolicy {
  VolatileLru,
  VolatileLfu,
  VolatileRandom,
  VolatileTtl,
  VolatileLrm,
  AllKeysLru,
  AllKeysLfu,
  AllKeysRandom,
  AllKeysLrm,
  NoEviction,
};

// A snapshot is due once this much time has passed since the last, with this many changes.
struct SavePoint {
  std::chrono::seconds age;
  uint64_t changes;
};

// A client is dropped when its unsent replies reach `hard_bytes`, or stay at `soft_bytes` for
// longer than `soft_duration`. Zero bytes means no limit.
struct OutputBufferLimit {
  int64_t hard_bytes = 0;
  int64_t soft_bytes = 0;
  std::chrono::seconds soft_duration{0};
};

struct OutputBufferLimits {
  OutputBufferLimit normal;
  OutputBufferLimit replica{256 << 20, 64 << 20, std::chrono::seconds{60}};
  OutputBufferLimit pubsub{32 << 20, 8 << 20, std::chrono::seconds{60}};
};

// The value of each honoured directive, under its name. The initialisers here are the defaults;
// ranges and descriptions are in the directive table.
struct Settings {
  // "*" is every IPv4 address and "::*" every IPv6 one. After a "-", the address may be missing.
  std::vector<std::string> bind{"*", "-::*"};
  int64_t port = 6379;  // 0: no TCP
  int64_t tcp_backlog = 511;
  std::string unixsocket;
  int64_t unixsocketperm = 0;               // 0: as the umask leaves it
  std::chrono::seconds timeout{0};          // 0: never
  std::chrono::seconds tcp_keepalive{300};  // 0: off
  int64_t maxclients = 10000;

  bool protected_mode = true;
  std::string requirepass;  // empty: none
  std::string aclfile;
  ChannelDefault acl_pubsub_default = ChannelDefault::None;
  int64_t acllog_max_len = 128;
  Permission enable_debug_command = Permission::No;
  Permission enable_protected_configs = Permission::No;

  int64_t tls_port = 0;  // 0: no TLS
  std::string tls_cert_file;
  std::string tls_key_file;
  std::string tls_key_file_pass;
  std::string tls_client_cert_file;  // empty: the server's own
  std::string tls_client_key_file;
  std::string tls_client_key_file_pass;
  bool tls_replication = false;
  std::string tls_dh_params_file;
  std::string tls_ca_cert_file;
  std::string tls_ca_cert_dir;
  ClientCertificates tls_auth_clients = ClientCertificates::Yes;
  CertificateUser tls_auth_clients_user = CertificateUser::Off;
  std::string tls_protocols;
  std::string tls_ciphers;
  std::string tls_ciphersuites;
  bool tls_prefer_server_ciphers = false;
  bool tls_session_caching = true;
  int64_t tls_session_cache_size = 20480;
  std::chrono::seconds tls_session_cache_timeout{300};
  uint64_t tls_revision = 0;  // CONFIG SET of any of these raises it, so the files are read again.

  bool daemonize = false;
  std::string pidfile;
  Supervision supervised = Supervision::No;
  LogLevel loglevel = LogLevel::Notice;
  std::string logfile;    // empty: standard output
  std::string dir = ".";  // a Configuration keeps it absolute
  int64_t databases = 16;

  int64_t hz = 10;
  int64_t active_expire_effort = 1;
  int64_t active_expire_samples = 20;
  int64_t active_expire_threshold = 25;  // percent
  bool active_expire_sweep = true;
  std::vector<ExpireRule> expire_rule;

  int64_t maxmemory = 0;  // 0: no limit
  EvictionPolicy maxmemory_policy = EvictionPolicy::NoEviction;
  int64_t maxmemory_samples = 5;
  int64_t maxmemory_eviction_tenacity = 10;
  std::string maxmemory_clients = "0";  // bytes, or a percentage of maxmemory; 0: no limit
  int64_t lfu_log_factor = 10;
  std::chrono::minutes lfu_decay_time{1};  // 0: never

  std::vector<SavePoint> save{{std::chrono::seconds{3600}, 1},
                              {std::chrono::seconds{300}, 100},
                              {std::chrono::seconds{60}, 10000}};
  std::string dbfilename = "dump.rdb";
  bool stop_writes_on_bgsave_error = true;
  bool rdbcompression = true;
  std::vector<std::string> shutdown_on_sigint{"default"};
  std::vector<std::string> shutdown_on_sigterm{"default"};
  bool appendonly = true;              // but see Configuration::settle()
  bool is_appendonly_implied = false;  // The user did not give it, so Redis would keep no log.
  std::string appenddirname = "appendonlydir";
  std::string appendfilename = "appendonly.aof";
  SyncPolicy appendfsync = SyncPolicy::EverySecond;
  int64_t auto_aof_rewrite_percentage = 100;  // 0: never
  int64_t auto_aof_rewrite_min_size = 64 << 20;
  bool aof_load_truncated = true;

  std::vector<std::string> replicaof;  // a host and a port, or empty
  std::string masterauth;
  std::string masteruser;
  bool replica_read_only = true;
  bool replica_serve_stale_data = true;
  std::chrono::seconds replica_expire_grace{60};  // 0: never
  int64_t replica_priority = 100;
  bool replica_announced = true;
  std::string replica_announce_ip;
  int64_t replica_announce_port = 0;
  int64_t repl_backlog_size = 1 << 20;
  std::chrono::seconds repl_backlog_ttl{3600};  // 0: for ever
  std::chrono::seconds repl_ping_replica_period{10};
  std::chrono::seconds repl_timeout{60};
  int64_t min_replicas_to_write = 0;
  std::chrono::seconds min_replicas_max_lag{10};  // 0: no minimum
  std::chrono::seconds shutdown_timeout{10};

  std::string notify_keyspace_events;
  int64_t tracking_table_max_keys = 1'000'000;           // 0: no limit
  std::chrono::milliseconds busy_reply_threshold{5000};  // 0: never

  int64_t proto_max_bulk_len = 512 << 20;  // always fits in 32 bits
  int64_t client_query_buffer_limit = 1 << 30;
  OutputBufferLimits client_output_buffer_limit;

  std::chrono::microseconds slowlog_log_slower_than{10000};  // negative: log nothing
  int64_t slowlog_max_len = 128;
  int64_t slowlog_entry_max_argc = 32;
  int64_t slowlog_entry_max_string_len = 128;
  std::chrono::milliseconds latency_monitor_threshold{0};  // 0: off
  bool latency_tracking = true;
  std::vector<double> latency_tracking_info_percentiles{50, 99, 99.9};
};

}  // namespace mayfly
