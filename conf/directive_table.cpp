// Every directive of Mayfly, Redis 8.8 and Valkey 9.1.
//
// To honour one, give it a field in Settings and turn its row into honoured<&Settings::field>(...).
// A name after "~" is one that Redis does not list, so CONFIG GET gives it only when asked by name.
#include <algorithm>

#include "conf/directive.hpp"

namespace mayfly {
namespace {

using enum Directive::Flag;

template <auto Field>
constexpr Directive honoured(std::string_view names, Syntax syntax, std::string_view summary,
                             unsigned flags = 0) {
  return {
      names,
      syntax,
      Support::Honoured,
      flags,
      summary,
      [](std::string_view value, const Syntax& form, Settings& settings) {
        from_text(value, form, settings.*Field);
      },
      [](const Settings& settings, const Syntax& form) { return to_text(settings.*Field, form); }};
}

// Each statement of an order is kept as it is, for Configuration::orders().
constexpr Directive order(std::string_view names, std::string_view summary) {
  return {names, kWords, Support::Honoured, FileOnly | Sensitive, summary};
}

constexpr Directive inert(std::string_view names, Syntax syntax, std::string_view default_value,
                          unsigned flags = 0) {
  return {names, syntax, Support::WithoutEffect, flags, {}, nullptr, nullptr, default_value};
}

constexpr Directive refused(std::string_view names, Syntax syntax, std::string_view default_value,
                            std::string_view reason, unsigned flags = 0) {
  return {names, syntax, Support::Refused, flags, reason, nullptr, nullptr, default_value};
}

constexpr Syntax kPermission = one_of("no yes local");
constexpr Syntax kShutdownOptions = some_of("default save nosave now force ~safe ~failover");
constexpr int64_t kMebibyte = 1 << 20;
constexpr int64_t kMinInt32 = -kMaxInt32 - 1;
constexpr int64_t kMaxUint32 = 2 * kMaxInt32 + 1;

constexpr Directive kExpiry[] = {
    honoured<&Settings::hz>("hz", clamped_integer(1, 500),
                            "Runs of the expiry cycle and other upkeep in a second."),
    honoured<&Settings::active_expire_samples>("active-expire-samples", integer(1, 1000),
                                               "Keys drawn in each round of the sampled cycle."),
    honoured<&Settings::active_expire_threshold>(
        "active-expire-threshold", integer(0, 100),
        "The cycle repeats while more than this percentage was dead."),
    honoured<&Settings::active_expire_effort>("active-expire-effort", integer(1, 10),
                                              "Scales the time that the cycle may take."),
    honoured<&Settings::active_expire_sweep>("active-expire-sweep", kYesNo,
                                             "Also free the dead keys that sampling misses."),
    honoured<&Settings::expire_rule>(
        "expire-rule", kExpireRules,
        "A [rule](rules.md) for the keys that match. Each line adds one."),
    inert("dynamic-hz", kYesNo, "yes"),
    inert("~lazyexpire-nested-arbitrary-keys", kYesNo, "yes"),
    refused("~import-mode", kYesNo, "no", "Mayfly cannot suspend expiry for an import"),
};

constexpr Directive kNetwork[] = {
    honoured<&Settings::bind>("bind", kAddresses,
                              "Addresses to listen on. One after `-` may be missing.", Fallible),
    honoured<&Settings::port>("port", kPort, "The TCP port, or 0 for none.", Fallible),
    honoured<&Settings::tcp_backlog>("tcp-backlog", int32(),
                                     "Connections that may wait to be accepted.", Immutable),
    honoured<&Settings::unixsocket>("unixsocket", kText, "The path of a Unix socket to listen on.",
                                    Immutable),
    honoured<&Settings::unixsocketperm>("unixsocketperm", kFileMode,
                                        "The socket's mode, or 0 to follow the umask.", Immutable),
    honoured<&Settings::timeout>("timeout", int32(),
                                 "Seconds until an idle client is dropped, or 0 for never."),
    honoured<&Settings::tcp_keepalive>("tcp-keepalive", int32(),
                                       "Idle seconds before TCP probes a peer, or 0 for never."),
    honoured<&Settings::maxclients>("maxclients", integer(1, kMaxUint32),
                                    "The most clients at one time.", Fallible),
    honoured<&Settings::proto_max_bulk_len>("proto-max-bulk-len", byte_size(kMebibyte, kMaxUint32),
                                            "The longest argument or string."),
    honoured<&Settings::client_query_buffer_limit>(
        "client-query-buffer-limit", byte_size(kMebibyte), "The most input held for a client."),
    honoured<&Settings::client_output_buffer_limit>("client-output-buffer-limit", kBufferLimits,
                                                    "Unsent replies that get a client dropped."),
    refused("~unixsocketgroup", kText, "", "Mayfly cannot set the socket's group", Immutable),
    refused("socket-mark-id", integer(0, kMaxUint32), "0", "Mayfly cannot mark sockets", Immutable),
    refused("~rdma-port", kPort, "0", "Mayfly has no RDMA"),
    inert("~rdma-bind", kAddresses, ""),
    inert("~rdma-completion-vector", int32(-1), "-1", Immutable),
    inert("~rdma-rx-size", byte_size(), "1048576", Immutable),
    inert("~mptcp", kYesNo, "no", Immutable),
    inert("bind-source-addr", kText, ""),
    inert("max-new-connections-per-cycle", integer(1, 1000), "10"),
    inert("io-threads", integer(1, 256), "1", Immutable),
    inert("~io-threads-do-reads", kYesNo, "no", FileOnly),
    inert("~io-threads-always-active", kYesNo, "no"),
    inert("~events-per-io-thread", int32(), "2", FileOnly),
    inert("~min-io-threads-avoid-copy-reply", int32(), "7"),
    inert("~min-string-size-avoid-copy-reply", byte_size(), "16384"),
    inert("~min-string-size-avoid-copy-reply-threaded", byte_size(), "65536"),
    inert("lookahead", int32(1), "16"),
    inert("~prefetch-batch-max-size", integer(0, 128), "16"),
};

constexpr Directive kAccess[] = {
    honoured<&Settings::requirepass>("requirepass", kText, "The password that clients must give.",
                                     Sensitive),
    honoured<&Settings::protected_mode>("protected-mode", kYesNo,
                                        "Without a password, serve only local clients."),
    honoured<&Settings::enable_debug_command>("enable-debug-command", kPermission,
                                              "Who may run DEBUG.", Immutable),
    honoured<&Settings::enable_protected_configs>(
        "enable-protected-configs", kPermission, "Who may change protected directives.", Immutable),
    order("user", "A user's name and rules, as for ACL SETUSER."),
    honoured<&Settings::aclfile>("aclfile", kText, "A file of `user` lines, for ACL LOAD and SAVE.",
                                 Immutable),
    order("rename-command", "A command and its new name, or `\"\"` to take it away."),
    honoured<&Settings::acl_pubsub_default>("acl-pubsub-default",
                                            one_of("allchannels resetchannels"),
                                            "The channels that a new user starts with."),
    honoured<&Settings::acllog_max_len>("acllog-max-len", integer(), "Entries that ACL LOG keeps."),
    inert("enable-module-command", kPermission, "no", Immutable),
};

constexpr Directive kProcess[] = {
    {"include", kText, Support::Honoured, FileOnly,
     "Reads a file, or all that match a pattern, in place."},
    honoured<&Settings::dir>("dir", kDirectory, "The working directory.", Protected | Fallible),
    honoured<&Settings::databases>("databases", integer(1, 65'536),
                                   "How many databases SELECT can choose from.", Immutable),
    honoured<&Settings::daemonize>("daemonize", kYesNo, "Run in the background.", Immutable),
    honoured<&Settings::pidfile>("pidfile", kText, "A file to hold the process ID.", Immutable),
    honoured<&Settings::supervised>(
        "supervised", one_of("upstart systemd auto no"),
        "Tell [systemd](installing.md#readiness) when the server is ready. `upstart` is refused.",
        Immutable),
    refused("loadmodule", kWords, "", "Mayfly has no modules", FileOnly),
    honoured<&Settings::shutdown_on_sigint>("shutdown-on-sigint", kShutdownOptions,
                                            "The options of SHUTDOWN that SIGINT stands for."),
    honoured<&Settings::shutdown_on_sigterm>("shutdown-on-sigterm", kShutdownOptions,
                                             "The same for SIGTERM."),
    honoured<&Settings::shutdown_timeout>(
        "shutdown-timeout", int32(), "Seconds that a shutdown waits for replicas to catch up."),
    inert("set-proc-title", kYesNo, "yes", Immutable),
    inert("proc-title-template", kText, "{title} {listen-addr} {server-mode}"),
    inert("locale-collate", kText, ""),
    inert("oom-score-adj", one_of("no yes relative absolute"), "no"),
    inert("oom-score-adj-values", kOomScores, "0 200 800"),
    inert("server-cpulist server_cpulist", kText, "", Immutable),
    inert("bio-cpulist bio_cpulist", kText, "", Immutable),
    inert("bgsave-cpulist bgsave_cpulist", kText, "", Immutable),
    inert("aof-rewrite-cpulist aof_rewrite_cpulist", kText, "", Immutable),
    inert("~availability-zone", kText, ""),
    inert("~extended-redis-compatibility", kYesNo, "no"),
    inert("~hash-seed", kText, "", Immutable | Sensitive),
};

constexpr Directive kLogs[] = {
    honoured<&Settings::loglevel>("loglevel", one_of("debug verbose notice warning nothing"),
                                  "The least that is worth logging."),
    honoured<&Settings::logfile>("logfile", kText, "The log's path, or empty for standard output.",
                                 Immutable),
    honoured<&Settings::slowlog_log_slower_than>(
        "slowlog-log-slower-than ~commandlog-execution-slower-than", integer(-1),
        "Microseconds that put a command in SLOWLOG, or -1 for never."),
    honoured<&Settings::slowlog_max_len>("slowlog-max-len ~commandlog-slow-execution-max-len",
                                         integer(), "Entries that SLOWLOG keeps."),
    honoured<&Settings::slowlog_entry_max_argc>("slowlog-entry-max-argc", int32(2),
                                                "Arguments that a SLOWLOG entry keeps."),
    honoured<&Settings::slowlog_entry_max_string_len>("slowlog-entry-max-string-len", byte_size(1),
                                                      "Bytes that it keeps of each."),
    honoured<&Settings::latency_tracking>("latency-tracking", kYesNo,
                                          "Keep each command's latency distribution."),
    honoured<&Settings::latency_tracking_info_percentiles>(
        "latency-tracking-info-percentiles", kPercentiles, "What INFO latencystats shows."),
    refused("syslog-enabled", kYesNo, "no", "Mayfly logs only to standard output or logfile",
            Immutable),
    inert("syslog-ident", kText, "redis", Immutable),
    inert("syslog-facility", one_of("user local0 local1 local2 local3 local4 local5 local6 local7"),
          "local0", Immutable),
    inert("~commandlog-request-larger-than", integer(-1), "1048576"),
    inert("~commandlog-reply-larger-than", integer(-1), "1048576"),
    inert("~commandlog-large-request-max-len", integer(), "128"),
    inert("~commandlog-large-reply-max-len", integer(), "128"),
    honoured<&Settings::latency_monitor_threshold>(
        "latency-monitor-threshold", integer(),
        "Milliseconds that put a command in LATENCY, or 0 for never."),
    inert("~log-format", one_of("legacy logfmt json"), "legacy"),
    inert("~log-timestamp-format", one_of("legacy iso8601 milliseconds"), "legacy"),
    inert("always-show-logo", kYesNo, "no", Immutable),
    inert("hide-user-data-from-log", kYesNo, "no"),
    inert("ignore-warnings", kText, ""),
    inert("crash-log-enabled", kYesNo, "yes"),
    inert("crash-memcheck-enabled", kYesNo, "yes"),
    inert("key-memory-histograms", kYesNo, "no"),
    inert("~watchdog-period", int32(), "0"),
    inert("~use-exit-on-panic", kYesNo, "no"),
    inert("~enable-debug-assert", kYesNo, "no", Immutable),
    inert("~debug-context", kText, ""),
};

constexpr Syntax kEvictionPolicy = one_of(
    "volatile-lru volatile-lfu volatile-random volatile-ttl volatile-lrm "
    "allkeys-lru allkeys-lfu allkeys-random allkeys-lrm noeviction");

constexpr Directive kMemory[] = {
    honoured<&Settings::maxmemory>("maxmemory", byte_size(),
                                   "The most memory to use, or 0 for no limit."),
    honoured<&Settings::maxmemory_policy>("maxmemory-policy", kEvictionPolicy,
                                          "Which keys make way at that limit."),
    honoured<&Settings::maxmemory_samples>("maxmemory-samples", integer(1, 64),
                                           "Keys looked at for each one that is evicted."),
    honoured<&Settings::maxmemory_eviction_tenacity>(
        "maxmemory-eviction-tenacity", integer(0, 100),
        "How long a command may wait for a backlog of evictions."),
    honoured<&Settings::maxmemory_clients>(
        "maxmemory-clients", kSizeOrPercent,
        "The most memory for all clients' buffers, or 0 for no limit."),
    honoured<&Settings::lfu_decay_time>("lfu-decay-time", int32(),
                                        "Minutes without use that lower a key's frequency by one."),
    honoured<&Settings::lfu_log_factor>("lfu-log-factor", int32(),
                                        "How slowly a key's frequency rises."),
    inert("lazyfree-lazy-eviction", kYesNo, "no"),
    inert("lazyfree-lazy-expire", kYesNo, "no"),
    inert("lazyfree-lazy-server-del", kYesNo, "no"),
    inert("lazyfree-lazy-user-del", kYesNo, "no"),
    inert("lazyfree-lazy-user-flush", kYesNo, "no"),
    inert("activerehashing", kYesNo, "yes"),
    inert("activedefrag", kYesNo, "no"),
    inert("active-defrag-cycle-max", integer(1, 99), "25"),
    inert("active-defrag-cycle-min", integer(1, 99), "1"),
    inert("active-defrag-ignore-bytes", byte_size(1), "104857600"),
    inert("active-defrag-max-scan-fields", integer(1), "1000"),
    inert("active-defrag-threshold-lower", integer(0, 1000), "10"),
    inert("active-defrag-threshold-upper", integer(0, 1000), "100"),
    inert("jemalloc-bg-thread", kYesNo, "yes"),
    inert("disable-thp", kYesNo, "yes", Immutable),
    inert("~active-defrag-cycle-us", integer(0, 100000), "500"),
};

constexpr Directive kEncodings[] = {
    inert("hash-max-listpack-entries hash-max-ziplist-entries", integer(), "512"),
    inert("hash-max-listpack-value hash-max-ziplist-value", byte_size(), "64"),
    inert("list-max-listpack-size list-max-ziplist-size", int32(kMinInt32), "-2"),
    inert("list-compress-depth", int32(), "0"),
    inert("set-max-intset-entries", integer(), "512"),
    inert("set-max-listpack-entries", integer(), "128"),
    inert("set-max-listpack-value", integer(), "64"),
    inert("zset-max-listpack-entries zset-max-ziplist-entries", integer(), "128"),
    inert("zset-max-listpack-value zset-max-ziplist-value", byte_size(), "64"),
    inert("hll-sparse-max-bytes", byte_size(), "3000"),
    inert("stream-idmp-duration", integer(1, 86400), "100"),
    inert("stream-idmp-maxsize", integer(1, 10000), "100"),
    inert("stream-node-max-bytes", byte_size(), "4096"),
    inert("stream-node-max-entries", integer(), "100"),
    inert("array-slice-size", integer(256, 65536), "4096"),
    inert("array-sparse-kmax", integer(0, 256), "10"),
    inert("array-sparse-kmin", integer(0, 256), "5"),
    inert("vset-force-single-threaded-execution", kYesNo, "no"),
    inert("~list-max-ziplist-entries", kText, "", FileOnly),
    inert("~list-max-ziplist-value", kText, "", FileOnly),
};

constexpr Directive kEventsAndScripts[] = {
    honoured<&Settings::notify_keyspace_events>("notify-keyspace-events", kEventClasses,
                                                "The keyspace events that are published."),
    honoured<&Settings::tracking_table_max_keys>(
        "tracking-table-max-keys", integer(),
        "Keys remembered for client-side caches, or 0 for no limit."),
    honoured<&Settings::busy_reply_threshold>(
        "busy-reply-threshold lua-time-limit", integer(),
        "Milliseconds of a script after which others get BUSY, or 0 for never."),
    inert("~lua-replicate-commands", kYesNo, "yes", FileOnly),
    inert("~lua-enable-deprecated-api ~lua-enable-insecure-api ~lua.enable-insecure-api", kYesNo,
          "no", Immutable),
};

constexpr Directive kPersistence[] = {
    honoured<&Settings::save>("save", kSavePoints, "When to write a snapshot."),
    honoured<&Settings::dbfilename>("dbfilename", kFileName, "The snapshot's name in `dir`.",
                                    Protected),
    honoured<&Settings::stop_writes_on_bgsave_error>("stop-writes-on-bgsave-error", kYesNo,
                                                     "Refuse writes while snapshots fail."),
    honoured<&Settings::rdbcompression>("rdbcompression", kYesNo,
                                        "Compress long strings in snapshots."),
    honoured<&Settings::appendonly>(
        "appendonly", kYesNo, "Log every change. Unless it is given, `save \"\"` turns it off.",
        Settled | Fallible),
    honoured<&Settings::appenddirname>("appenddirname", kFileName, "The log's folder in `dir`.",
                                       Immutable),
    honoured<&Settings::appendfilename>("appendfilename", kFileName,
                                        "What the names of its files start with.", Immutable),
    honoured<&Settings::appendfsync>("appendfsync", one_of("everysec always no"),
                                     "How often the log is forced to the disk."),
    honoured<&Settings::auto_aof_rewrite_percentage>(
        "auto-aof-rewrite-percentage", int32(),
        "The growth at which the log is rewritten, or 0 for never."),
    honoured<&Settings::auto_aof_rewrite_min_size>("auto-aof-rewrite-min-size", byte_size(),
                                                   "A smaller log is not rewritten."),
    honoured<&Settings::aof_load_truncated>(
        "aof-load-truncated", kYesNo,
        "Cut off a torn end of the log, rather than refuse to start."),
    inert("rdb-del-sync-files", kYesNo, "no"),
    inert("~rdb-key-save-delay", int32(kMinInt32), "0"),
    inert("rdb-save-incremental-fsync", kYesNo, "yes"),
    inert("rdbchecksum", kYesNo, "yes", Immutable),
    inert("sanitize-dump-payload", one_of("no yes clients"), "no"),
    inert("no-appendfsync-on-rewrite", kYesNo, "no"),
    inert("~aof-disable-auto-gc", kYesNo, "no"),
    inert("aof-load-corrupt-tail-max-size", integer(), "0"),
    inert("aof-rewrite-incremental-fsync", kYesNo, "yes"),
    inert("aof-timestamp-enabled", kYesNo, "no"),
    inert("aof-use-rdb-preamble", kYesNo, "yes"),
    inert("~key-load-delay", int32(kMinInt32), "0"),
    inert("~loading-process-events-interval-bytes", int32(1024), "524288"),
    inert("~rdb-version-check", one_of("strict relaxed"), "strict"),
};

constexpr Directive kReplication[] = {
    honoured<&Settings::replicaof>("replicaof slaveof", kPrimary,
                                   "The primary to follow. REPLICAOF changes it.", Immutable),
    honoured<&Settings::masterauth>("masterauth ~primaryauth", kText, "The password to give it.",
                                    Sensitive),
    honoured<&Settings::masteruser>("masteruser ~primaryuser", kText, "The user to log in as.",
                                    Sensitive),
    honoured<&Settings::replica_expire_grace>(
        "replica-expire-grace", int32(),
        "Silent seconds after which a replica frees dead keys itself, or 0 for never."),
    honoured<&Settings::replica_read_only>("replica-read-only slave-read-only", kYesNo,
                                           "Refuse writes on a replica."),
    honoured<&Settings::replica_serve_stale_data>("replica-serve-stale-data slave-serve-stale-data",
                                                  kYesNo, "Answer reads while the link is down."),
    honoured<&Settings::replica_priority>("replica-priority slave-priority", int32(),
                                          "Sentinel promotes the lowest first, and never 0."),
    honoured<&Settings::replica_announced>("replica-announced", kYesNo,
                                           "Let Sentinel list this replica to clients."),
    honoured<&Settings::replica_announce_ip>(
        "replica-announce-ip slave-announce-ip", kText,
        "The address to tell the primary, if not the one it sees."),
    honoured<&Settings::replica_announce_port>("replica-announce-port slave-announce-port", kPort,
                                               "The same for the port, or 0."),
    honoured<&Settings::repl_backlog_size>(
        "repl-backlog-size", byte_size(1),
        "How much of the stream is kept for replicas that reconnect."),
    honoured<&Settings::repl_backlog_ttl>("repl-backlog-ttl", int32(),
                                          "Seconds to keep it without any replica, or 0 for ever."),
    honoured<&Settings::repl_ping_replica_period>("repl-ping-replica-period repl-ping-slave-period",
                                                  int32(1),
                                                  "Seconds between a primary's signs of life."),
    honoured<&Settings::repl_timeout>("repl-timeout", int32(1),
                                      "Silent seconds after which either side drops the link."),
    honoured<&Settings::min_replicas_to_write>("min-replicas-to-write min-slaves-to-write", int32(),
                                               "Refuse writes with fewer good replicas than this."),
    honoured<&Settings::min_replicas_max_lag>(
        "min-replicas-max-lag min-slaves-max-lag", int32(),
        "A good replica has answered within this many seconds."),
    refused("replica-ignore-maxmemory slave-ignore-maxmemory", kYesNo, "yes",
            "a replica that evicted keys would differ from its primary"),
    inert("repl-diskless-load", one_of("disabled on-empty-db swapdb flushdb ~flush-before-load"),
          "disabled"),
    inert("replica-full-sync-buffer-limit", byte_size(), "0"),
    inert("replica-ignore-disk-write-errors", kYesNo, "no"),
    inert("replica-lazy-flush slave-lazy-flush", kYesNo, "no"),
    inert("repl-disable-tcp-nodelay", kYesNo, "no"),
    inert("repl-diskless-sync", kYesNo, "yes"),
    inert("repl-diskless-sync-delay", int32(), "5"),
    inert("repl-diskless-sync-max-replicas", int32(), "0"),
    inert("~repl-rdb-channel", kYesNo, "yes"),
    inert("propagation-error-behavior", one_of("ignore panic panic-on-replicas"), "ignore"),
    inert("~dual-channel-replication-enabled", kYesNo, "no"),
    inert("~repl-mptcp", kYesNo, "no", Immutable),
};

constexpr Directive kTls[] = {
    honoured<&Settings::tls_port>("tls-port", kPort, "The port for TLS, or 0 for none.", Fallible),
    honoured<&Settings::tls_cert_file>("tls-cert-file", kText,
                                       "The server's certificate chain, in PEM.", Fallible),
    honoured<&Settings::tls_key_file>("tls-key-file", kText, "Its private key.", Fallible),
    honoured<&Settings::tls_key_file_pass>("tls-key-file-pass", kText, "The key's passphrase.",
                                           Sensitive | Fallible),
    honoured<&Settings::tls_ca_cert_file>(
        "tls-ca-cert-file", kText, "The authorities that sign clients' certificates.", Fallible),
    honoured<&Settings::tls_ca_cert_dir>("tls-ca-cert-dir", kText,
                                         "A hashed directory of such authorities.", Fallible),
    honoured<&Settings::tls_auth_clients>("tls-auth-clients", one_of("no yes optional"),
                                          "Whether clients must show a certificate.", Fallible),
    honoured<&Settings::tls_auth_clients_user>(
        "tls-auth-clients-user", one_of("CN off ~URI"),
        "The part of a client's certificate that logs it in as a user."),
    honoured<&Settings::tls_protocols>(
        "tls-protocols", kText, "Versions to speak; by default `TLSv1.2 TLSv1.3`.", Fallible),
    honoured<&Settings::tls_ciphers>("tls-ciphers", kText, "OpenSSL's cipher list, up to TLS 1.2.",
                                     Fallible),
    honoured<&Settings::tls_ciphersuites>("tls-ciphersuites", kText,
                                          "The cipher suites of TLS 1.3.", Fallible),
    honoured<&Settings::tls_prefer_server_ciphers>("tls-prefer-server-ciphers", kYesNo,
                                                   "Go by the server's order of ciphers."),
    honoured<&Settings::tls_dh_params_file>("tls-dh-params-file", kText,
                                            "Diffie-Hellman parameters, in PEM.", Fallible),
    honoured<&Settings::tls_session_caching>("tls-session-caching", kYesNo,
                                             "Let clients resume sessions."),
    honoured<&Settings::tls_session_cache_size>("tls-session-cache-size", int32(),
                                                "Sessions to keep, or 0 for no limit."),
    honoured<&Settings::tls_session_cache_timeout>("tls-session-cache-timeout", int32(),
                                                   "Seconds to keep one."),
    honoured<&Settings::tls_replication>("tls-replication", kYesNo, "Reach the primary over TLS.",
                                         Fallible),
    honoured<&Settings::tls_client_cert_file>("tls-client-cert-file", kText,
                                              "The certificate to show it, if not `tls-cert-file`.",
                                              Fallible),
    honoured<&Settings::tls_client_key_file>("tls-client-key-file", kText, "Its private key.",
                                             Fallible),
    honoured<&Settings::tls_client_key_file_pass>("tls-client-key-file-pass", kText,
                                                  "The key's passphrase.", Sensitive | Fallible),
    inert("tls-cluster", kYesNo, "no"),
    inert("max-new-tls-connections-per-cycle", integer(1, 1000), "1"),
    inert("~tls-auto-reload-interval", int32(), "0"),
};

constexpr Directive kCluster[] = {
    refused("cluster-enabled", kYesNo, "no", "Mayfly has no cluster mode", Immutable),
    inert("cluster-slot-stats-enabled", some_of("no yes cpu net mem"), "no"),
    inert("cluster-port", kPort, "0", Immutable),
    inert("~cluster-databases", int32(1), "1", Immutable),
    inert("~slot-migration-max-failover-repl-bytes", kText, "0"),
    inert("cluster-allow-pubsubshard-when-down", kYesNo, "yes"),
    inert("cluster-allow-reads-when-down", kYesNo, "no"),
    inert("cluster-allow-replica-migration", kYesNo, "yes"),
    inert("cluster-announce-bus-port", kPort, "0"),
    inert("cluster-announce-hostname", kText, ""),
    inert("cluster-announce-human-nodename", kText, ""),
    inert("cluster-announce-ip", kText, ""),
    inert("cluster-announce-port", kPort, "0"),
    inert("cluster-announce-tls-port", kPort, "0"),
    inert("cluster-compatibility-sample-ratio", integer(0, 100), "0"),
    inert("cluster-config-file", kText, "nodes.conf", Immutable),
    inert("cluster-link-sendbuf-limit", byte_size(), "0"),
    inert("cluster-migration-barrier", int32(), "1"),
    inert("cluster-node-timeout", integer(), "15000"),
    inert("~cluster-ping-interval", integer(), "0"),
    inert("cluster-preferred-endpoint-type", one_of("ip hostname unknown-endpoint"), "ip"),
    inert("cluster-replica-no-failover cluster-slave-no-failover", kYesNo, "no"),
    inert("cluster-replica-validity-factor cluster-slave-validity-factor", int32(), "10"),
    inert("cluster-require-full-coverage", kYesNo, "yes"),
    inert("cluster-slot-migration-handoff-max-lag-bytes", byte_size(), "1048576"),
    inert("~cluster-slot-migration-max-archived-tasks", int32(1), "32"),
    inert("~cluster-slot-migration-sync-buffer-drain-timeout", integer(), "60000"),
    inert("cluster-slot-migration-write-pause-timeout", integer(), "10000"),
    inert("~cluster-announce-client-ipv4", kText, ""),
    inert("~cluster-announce-client-ipv6", kText, ""),
    inert("~cluster-announce-client-port", kPort, "0"),
    inert("~cluster-announce-client-tls-port", kPort, "0"),
    inert("~cluster-blacklist-ttl", integer(), "60"),
    inert("~cluster-config-save-behavior", one_of("sync best-effort"), "sync"),
    inert("~cluster-manual-failover-timeout", int32(1), "5000"),
    inert("~cluster-message-gossip-perc", integer(1, 100), "10"),
    inert("~cluster-slot-migration-log-max-len", integer(), "1000"),
};

constexpr DirectiveTopic kTopics[] = {
    {"Expiry", kExpiry},
    {"Network and clients", kNetwork},
    {"Access", kAccess},
    {"Process", kProcess},
    {"Logs and statistics", kLogs},
    {"Memory", kMemory},
    {"Encodings", kEncodings},
    {"Events and scripts", kEventsAndScripts},
    {"Persistence", kPersistence},
    {"Replication", kReplication},
    {"TLS", kTls},
    {"Cluster", kCluster},
};

}  // namespace

std::span<const DirectiveTopic> directive_topics() {
  return kTopics;
}

}  // namespace mayfly
