#include <algorithm>
#include <filesystem>
#include <set>
#include <sstream>

#include <gtest/gtest.h>

#include "conf/command_line.hpp"
#include "conf/configuration.hpp"
#include "conf/directive.hpp"
#include "conf/directive_reference.hpp"
#include "conf/version.hpp"
#include "support/generated_docs.hpp"
#include "support/scratch_directory.hpp"

namespace mayfly::test {
namespace {

namespace fs = std::filesystem;
using namespace std::literals;
using Words = std::vector<std::string_view>;
using Lines = std::vector<std::string>;

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const ConfigError& error) {
    return error.what();
  }
  return "no error";
}

class Conf : public testing::Test {
 protected:
  std::string write(std::string_view name, std::string_view text) const {
    fs::create_directories(fs::path(folder.path_of(name)).parent_path());
    return folder.write(name, text);
  }

  std::string get(std::string_view name) const { return config.get({&name, 1}).at(0).value; }
  void set(const Words& arguments) { config.set(arguments, {}); }

  std::optional<int> start(const Lines& arguments, const Lines& environment = {}) {
    config = {};
    output.str("");
    errors.str("");
    return configure(config, {arguments, environment, input, output, errors});
  }

  // Also checks that the new file loads as the running values, and that rewriting again is idle.
  std::string rewritten() const {
    config.rewrite();
    Configuration reloaded;
    reloaded.load_file(config.file_path());
    for (const NamedValue& entry : reloaded.get(Words{"*"})) {
      EXPECT_EQ(entry.value, get(entry.name)) << entry.name;
    }
    std::string text = read_file(config.file_path());
    config.rewrite();
    EXPECT_EQ(read_file(config.file_path()), text);
    return text;
  }

  ScratchDirectory folder;
  Configuration config;
  std::istringstream input;
  std::ostringstream output;
  std::ostringstream errors;
};

TEST_F(Conf, ReferenceIsCurrent) {
  EXPECT_TRUE(generated_page_is_current("directives.md", directive_reference()))
      << kHowToUpdateDocs;
}

TEST_F(Conf, NamesAreUniqueAndEveryDefaultLoadsAsItself) {
  std::set<std::string_view> names;
  for (const Directive* directive : all_directives()) {
    for (const Name& name : split_names(directive->names)) {
      EXPECT_TRUE(names.insert(name.text).second) << name.text;
    }
    if (directive->is(Directive::FileOnly)) continue;
    const std::string value = get(directive->name());
    config.load_text(format_statement(directive->name(), Words{value}));
    EXPECT_EQ(get(directive->name()), value) << directive->name();
  }
}

TEST_F(Conf, ShippedFileLoadsWithoutWarnings) {
  config.load_file(source_path("conf/mayfly.conf"));
  EXPECT_EQ(config.warnings(), Lines{});
  EXPECT_EQ(config.settings().bind, (Lines{"127.0.0.1", "-::1"}));
}

TEST_F(Conf, FileFormsGiveCanonicalValues) {
  const std::string_view cases[][3] = {
      {"\xEF\xBB\xBFhz 20", "hz", "20"},
      {"# it's\rport 1\r\n\n \tHZ\t20 \r", "hz", "20"},
      {"hz 20 # it's faster", "hz", "20"},
      {"hz 5\nhz 20", "hz", "20"},
      {"hz 0", "hz", "1"},
      {"hz 501", "hz", "500"},
      {"Protected-Mode NO", "protected-mode", "no"},
      {"loglevel WARNING", "loglevel", "warning"},
      {"requirepass a#b", "requirepass", "a#b"},
      {"requirepass #ab", "requirepass", "#ab"},
      {"requirepass # # why", "requirepass", "#"},
      {R"(requirepass "a # \x41")", "requirepass", "a # A"},
      {R"(requirepass 'it\'s')", "requirepass", "it's"},
      {"repl-backlog-size 1k", "repl-backlog-size", "1000"},
      {"repl-backlog-size 1KB", "repl-backlog-size", "1024"},
      {"repl-backlog-size 1.5gb", "repl-backlog-size", "1610612736"},
      {"repl-backlog-size 1.001k", "repl-backlog-size", "1001"},
      {"repl-backlog-size 512Mi", "repl-backlog-size", "536870912"},
      {"repl-backlog-size 1GiB", "repl-backlog-size", "1073741824"},
      {"repl-backlog-size 1tb", "repl-backlog-size", "1099511627776"},
      {"unixsocketperm 0770", "unixsocketperm", "770"},
      {"bind \"10.0.0.1  -::1\"", "bind", "10.0.0.1 -::1"},
      {"bind \"\"", "bind", ""},
      {"save 900 1\nsave 300 10\nsave 60 10000", "save", "900 1 300 10 60 10000"},
      {"save 1 1\nsave \"\"", "save", ""},
      {"appendonly yes\nappendonly no", "appendonly", "no"},
      {"slaveof NO ONE", "replicaof", ""},
      {"slave-priority 7", "replica-priority", "7"},
      {"primaryauth x", "masterauth", "x"},
      {"shutdown-on-sigint now nosave", "shutdown-on-sigint", "nosave now"},
      {"notify-keyspace-events xg$", "notify-keyspace-events", "g$x"},
      {"user default on nopass sanitize-payload ~* &* alldbs +@all", "requirepass", ""},
      {"latency-tracking-info-percentiles 0 99.90 100", "latency-tracking-info-percentiles",
       "0 99.9 100"},
      {"client-output-buffer-limit normal 1k 2 3\nclient-output-buffer-limit REPLICA 4 5 6",
       "client-output-buffer-limit", "normal 1000 2 3 slave 4 5 6 pubsub 33554432 8388608 60"},
  };
  for (const auto& [text, name, value] : cases) {
    config = {};
    config.load_text(text);
    EXPECT_EQ(get(name), value) << text;
  }
}

TEST_F(Conf, SettingsAreTyped) {
  config.load_text(
      "timeout 7\nunixsocketperm 700\nloglevel nothing\nenable-debug-command local\n"
      "slowlog-log-slower-than -1\nactive-expire-sweep no\nclient-output-buffer-limit pubsub 1 2 "
      "3");
  const Settings& settings = config.settings();
  EXPECT_EQ(settings.timeout.count(), 7);
  EXPECT_EQ(settings.unixsocketperm, 0700);
  EXPECT_EQ(settings.loglevel, LogLevel::Nothing);
  EXPECT_EQ(settings.enable_debug_command, Permission::Local);
  EXPECT_EQ(settings.slowlog_log_slower_than.count(), -1);
  EXPECT_FALSE(settings.active_expire_sweep);
  EXPECT_EQ(settings.client_output_buffer_limit.pubsub.soft_bytes, 2);
}

TEST_F(Conf, ErrorsGivePlaceAndCauseButNoSecret) {
  const std::string_view cases[][2] = {
      {"\r\nmaxclents 5", R"(f:2: unknown directive "maxclents"; did you mean "maxclients"?)"},
      {"frobnicate 1", R"(f:1: unknown directive "frobnicate")"},
      {"requirepass=secret",
       R"(f:1: unknown directive "requirepass="...; did you mean "requirepass"?)"},
      {"requirepass my\nsecret", "f:2: unknown directive"},
      {"requirepass \"secret", "f:1: a quote is left open"},
      {"requirepass my secret", "f:1: requirepass: wrong number of arguments"},
      {"port 1 requirepass secret", "f:1: port: wrong number of arguments"},
      {"hz", "f:1: hz: wrong number of arguments"},
      {"hz 20 #fast", "f:1: hz: wrong number of arguments: a comment needs"},
      {"\xFF\xFE#\0\n\0"sv, "f:1: holds a NUL byte; if the file is UTF-16"},
      {"requirepass hunter2\u00A0", "f:1: holds a no-break space"},
      {"expire-rule \u201Ca:*\u201D max-ttl 1h", "f:1: a word starts with a typographic quote"},
      {R"(logfile "a\x00b")", "f:1: logfile: argument must not hold a NUL byte"},
      {"port 65536", "f:1: port: argument must be between 0 and 65535 inclusive"},
      {"port 99999999999999999999", "f:1: port: argument couldn't be parsed"},
      {"unixsocketperm 778", "f:1: unixsocketperm: argument couldn't be parsed"},
      {"proto-max-bulk-len 4gb", "f:1: proto-max-bulk-len: argument must be between"},
      {"maxmemory 8388608tb", "f:1: maxmemory: argument must be a memory value"},
      {"maxmemory 1.000", "f:1: maxmemory: argument must be a memory value"},
      {"maxmemory 1.2.3gb", "f:1: maxmemory: argument must be a memory value"},
      {"maxmemory -1", "f:1: maxmemory: argument must be a memory value"},
      {"dir /dev/null", "f:1: dir: Not a directory"},
      {"hz 1\nsyslog-enabled yes\nhz 2", "f:2: syslog-enabled: not supported"},
      {"dbfilename ../dump.rdb", "f:1: dbfilename: argument must be a plain name"},
      {"slaveof host", "f:1: slaveof: wrong number of arguments"},
      {"cluster-enabled yes", "f:1: cluster-enabled: not supported"},
      {"loadmodule x.so", "f:1: loadmodule: not supported"},
  };
  for (const auto& entry : cases) {
    const std::string error = error_of([&] { Configuration().load_text(entry[0], "f"); });
    EXPECT_TRUE(error.starts_with(entry[1])) << error;
    EXPECT_EQ(error.find("secret"), std::string::npos) << error;
  }
}

TEST_F(Conf, WarnsOfValuesThatDoLessThanTheySay) {
  config.load_text(
      "hz 0\nio-threads 4\nnotify-keyspace-events x\ndynamic-hz "
      "no\nappendonly no",
      "f");
  EXPECT_EQ(config.warnings(),
            (Lines{"f:1: hz: 0 is outside 1 to 500, so 1 is used",
                   "f:3: notify-keyspace-events: no event will be sent: that takes K or E, and a "
                   "class of events",
                   "These directives have no effect in Mayfly: dynamic-hz, io-threads"}));
}

TEST_F(Conf, IncludesApplyInPlaceInNameOrderFromDir) {
  write("[x]/d/b.conf", "hz 3\nport 3");
  write("[x]/d/a.conf", "hz 2\ntimeout 2");
  config.load_text("dir " + folder.path_of("[x]") +
                   "\ntimeout 1\ninclude d/*.conf\nport 4\ninclude none/*");
  EXPECT_EQ(get("hz") + get("timeout") + get("port"), "324");
  ASSERT_EQ(config.warnings().size(), 1U);
  EXPECT_TRUE(config.warnings()[0].starts_with("config:5: include: no file matches"));
}

TEST_F(Conf, UnreadableFilesAndLoopsAreNamed) {
  const auto load_error = [](const std::string& path) {
    return error_of([&] { Configuration().load_file(path); });
  };
  const std::string missing = folder.path_of("missing");
  EXPECT_EQ(load_error(missing), missing + ": No such file or directory");
  EXPECT_TRUE(load_error("/").starts_with("/: is a folder"));
  const std::string a = write("a", "include " + folder.path_of("b"));
  EXPECT_EQ(load_error(a),
            a + ":1: include: " + folder.path_of("b") + ": No such file or directory");
  const std::string b = write("b", "\ninclude " + a);
  EXPECT_EQ(load_error(a), b + ":2: include: a loop: " + a + " is already being read");
  fs::resize_file(b, 17 << 20);
  EXPECT_EQ(load_error(b), b + ": larger than 16 MB");
}

TEST_F(Conf, QuotesKeepWhatWouldBeTakenForAPastingError) {
  config.load_text("requirepass \"\u201Ca\u00A0b\u201D\" # \u201Cnote\u201D", "f");
  EXPECT_EQ(get("requirepass"), "\u201Ca\u00A0b\u201D");
}

TEST_F(Conf, IncludesAreBoundedInDepthAndNumber) {
  // Each of `depth` files includes the next, `copies` times.
  const auto load_error = [&](int depth, int copies) {
    std::string path = write("0", "");
    for (int level = 1; level <= depth; ++level) {
      std::string text;
      for (int copy = 0; copy < copies; ++copy) text += "include " + path + '\n';
      path = write(std::to_string(level), text);
    }
    return error_of([&] { Configuration().load_file(path); });
  };
  EXPECT_EQ(load_error(100, 1), "no error");
  EXPECT_TRUE(load_error(101, 1).ends_with("there may be 10000 files at most, nested 100 deep"));
  EXPECT_TRUE(load_error(40, 2).ends_with("there may be 10000 files at most, nested 100 deep"));
}

TEST_F(Conf, GetMatchesPatternsOnceAndHiddenNamesOnlyExactly) {
  const auto names = [&](const Words& patterns) {
    Lines result;
    for (const NamedValue& entry : config.get(patterns)) result.push_back(entry.name);
    return result;
  };
  EXPECT_EQ(names({"H[Z]", "hz", "nothing", "include"}), Lines{"hz"});
  EXPECT_EQ(names({"HZ"}), Lines{"HZ"});
  EXPECT_EQ(names({"*-priority"}), (Lines{"replica-priority", "slave-priority"}));
  EXPECT_EQ(names({"primary*"}), Lines{});
  EXPECT_EQ(names({"primaryauth"}), Lines{"primaryauth"});
  EXPECT_EQ(get("dir"), fs::current_path().string());
}

TEST_F(Conf, SetFailsAsRedisDoesAndChangesNothing) {
  const std::string_view cases[][3] = {
      {"HZ", "2", "'HZ') - duplicate parameter"},
      {"Databases", "1", "'Databases') - can't set immutable config"},
      {"dir", "/", "'dir') - can't set protected config"},
      {"PORT", "x", "'port') - argument couldn't be parsed into an integer"},
      {"protected-mode", "1", "'protected-mode') - argument must be 'yes' or 'no'"},
      {"save", "1", "'save') - Invalid save parameters"},
      {"loglevel", "",
       "'loglevel') - argument(s) must be one of the following: debug, verbose, notice, warning, "
       "nothing"},
      {"import-mode", "yes",
       "'import-mode') - not supported: Mayfly cannot suspend expiry for an import"},
  };
  for (const auto& entry : cases) {
    EXPECT_EQ(error_of([&] { set({"hz", "77", entry[0], entry[1]}); }),
              "CONFIG SET failed (possibly related to argument " + std::string(entry[2]));
    EXPECT_EQ(config.settings().hz, 10);
  }
  EXPECT_EQ(error_of([&] { set({"a\r\nb", "1"}); }),
            "Unknown option or number of arguments for CONFIG SET - 'a  b'");
  EXPECT_EQ(error_of([&] { set({"hz", "1", "port"}); }), "syntax error");
}

TEST_F(Conf, SetRollsBackWhatTheServerCannotApply) {
  std::string steps;
  const auto apply = [&](const Settings& previous) {
    steps += std::to_string(previous.port) + ">" + get("port") + " ";
    if (config.settings().port == 1) throw ConfigError("in use");
  };
  EXPECT_EQ(error_of([&] { config.set(Words{"hz", "5", "port", "1"}, {.apply = apply}); }),
            "CONFIG SET failed (possibly related to argument 'port') - in use");
  config.set(Words{"port", "2"}, {.apply = apply});
  EXPECT_EQ(steps, "6379>1 1>6379 6379>2 ");
  EXPECT_EQ(config.settings().hz, 10);
}

TEST_F(Conf, ProtectedDirectivesCanBeOpenedToLocalClients) {
  config.load_text("enable-protected-configs local");
  EXPECT_THROW(set({"dir", "/"}), ConfigError);
  config.set(Words{"dir", "/"}, {.local_client = true});
  EXPECT_EQ(config.settings().dir, "/");
}

TEST_F(Conf, SecretsAreKnownUnderEveryName) {
  EXPECT_TRUE(is_sensitive_directive("RequirePass"));
  EXPECT_TRUE(is_sensitive_directive("primaryauth"));
  EXPECT_FALSE(is_sensitive_directive("hz"));
}

TEST_F(Conf, RewriteTouchesOnlyWhatChanged) {
  config.load_file(
      write("f", "\xEF\xBB\xBFhz 5\r\n# note\r\nhz 6 # why\r\n  proto-max-bulk-len 1GB"));
  set({"hz", "7", "timeout", "8"});
  EXPECT_EQ(rewritten(),
            "\xEF\xBB\xBF# note\r\nhz 7 # why\r\n  proto-max-bulk-len 1GB\r\ntimeout 8\r\n");
}

TEST_F(Conf, RewriteKeepsAnyValueAValue) {
  config.load_file(write("f", ""));
  for (const std::string_view value : {"#"sv, "a\nport 1"sv, "\"'\\ \r\0\xFF"sv, "a\\"sv, ""sv}) {
    set({"requirepass", value});
    EXPECT_EQ(std::ranges::count(rewritten(), '\n'), 1);
  }
  set({"bind", "a # 'b", "latency-tracking-info-percentiles", "", "client-output-buffer-limit",
       "normal 1 2 3"});
  EXPECT_EQ(std::ranges::count(rewritten(), '\n'), 4);
}

TEST_F(Conf, RewriteBeatsIncludesWithoutWritingThem) {
  const std::string included = write("d/i", "hz 2\nsave 900 1 300 10 60 10000\n");
  const std::string head = "enable-protected-configs yes\ndir " + folder.path_of("d") + "\n";
  config.load_file(write("f", head + "hz 1\nport 1\ninclude i\n"));
  set({"hz", "10", "port", "2", "dir", "/", "save", "3600 1 300 100 60 10000"});
  EXPECT_EQ(rewritten(),
            head + "port 2\ninclude i\nhz 10\ndir /\nsave \"\"\nsave 3600 1 300 100 60 10000\n");
  EXPECT_TRUE(read_file(included).starts_with("hz 2\n"));
}

TEST_F(Conf, ExpireRulesAddUpLineByLineAndSurviveARewrite) {
  config.load_file(write("f",
                         "expire-rule gone exempt\nexpire-rule \"\"\n"
                         "expire-rule a:*   SLIDING default-ttl 120s # why\n"
                         "expire-rule \"b:* max-ttl 1500ms; c exempt\"\n"
                         "expire-rule \"d ;\\x00\" stream ';' with-value maxlen 5\n"));
  EXPECT_EQ(get("expire-rule"),
            "a:* default-ttl 2m sliding ; b:* max-ttl 1500ms ; c exempt ; \"d ;\\x00\" stream "
            "\";\" maxlen 5 with-value");
  set({"expire-rule", get("expire-rule") + "\ne default-ttl 24h jitter 10%;"});
  EXPECT_TRUE(rewritten().ends_with("with-value\nexpire-rule e default-ttl 1d jitter 10%\n"));
  set({"expire-rule", ""});
  EXPECT_EQ(rewritten(), "# why\nexpire-rule \"\"\n");
}

TEST_F(Conf, ABadExpireRuleSaysWhatIsWrong) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"a", "it needs default-ttl"},
      {"a default-ttl", "default-ttl needs a value"},
      {"a default-ttl 30", "\"30\" is not a whole number of ms"},
      {"a default-ttl 1M", "\"1M\" is not"},
      {"a max-ttl 0s", "\"0s\" is not"},
      {"a max-ttl 9223372036854775807d", "is not"},
      {"a default-ttl 2s max-ttl 1s", "longer than max-ttl"},
      {"a default-ttl 1s jitter 10", "percentage"},
      {"a max-ttl 1s sliding", "sliding needs default-ttl"},
      {"a max-ttl 1s with-value", "with-value needs stream"},
      {"a stream s maxlen 0", "number of entries"},
      {"a stream s stream t", "twice"},
      {"a exempt max-ttl 1s", "alone"},
      {"a ttl 1s", "\"ttl\" is none of"},
      {"a stream 's t'; a stream s", "has a rule already"},
      {"a stream s; b stream s maxlen 9", "same maxlen"},
      {"\"a exempt", "quote"}};
  for (const auto& [rules, cause] : cases) {
    const std::string error = error_of([&, text = rules] { set({"expire-rule", text}); });
    EXPECT_NE(error.find(cause), std::string::npos) << error;
  }
}

TEST_F(Conf, RewriteFollowsLinksAndKeepsTheMode) {
  const std::string target = write("real/f", "hz 1\n");
  const auto mode = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_read;
  fs::permissions(target, mode);
  fs::create_symlink(target, folder.path_of("link"));
  config.load_file(folder.path_of("link"));
  set({"hz", "2"});
  config.rewrite();
  EXPECT_EQ(read_file(target), "hz 2\n");
  EXPECT_EQ(fs::status(target).permissions(), mode);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path_of("real")), {}), 1);
}

TEST_F(Conf, RewriteLeavesABrokenFileAndRestoresALostOne) {
  EXPECT_EQ(error_of([&] { config.rewrite(); }), "The server is running without a config file");
  const std::string path = write("f", "hz 1\n");
  config.load_file(path);
  write("f", "hz\n");
  EXPECT_TRUE(
      error_of([&] { config.rewrite(); }).starts_with("Rewriting config file: " + path + ":1"));
  EXPECT_EQ(read_file(path), "hz\n");
  fs::remove(path);
  EXPECT_EQ(rewritten(), "hz 1\n");
}

TEST_F(Conf, CommandLineForms) {
  const std::string file = write("f", "hz 5\nappendonly yes\n");
  const std::tuple<Lines, std::string_view, std::string_view> cases[] = {
      {{"--hz=20"}, "hz", "20"},
      {{"--requirepass=a b=c"}, "requirepass", "a b=c"},
      {{"--repl-backlog-size 1kb", "--hz", "1"}, "repl-backlog-size", "1024"},
      {{"--slowlog-log-slower-than", "-1"}, "slowlog-log-slower-than", "-1"},
      {{"--bind", "*", "-::*", "--port", "1"}, "bind", "* -::*"},
      {{"--requirepass", "--help"}, "requirepass", "--help"},
      {{"--save", "60", "1", "--save", ""}, "save", ""},
      {{"--save", "60 1", "--save", "--hz", "3"}, "hz", "3"},
      {{file, "--appendonly", "no"}, "hz", "5"},
      {{file, "--appendonly", "no", "--hz", "6"}, "hz", "6"},
  };
  for (const auto& [arguments, name, value] : cases) {
    EXPECT_EQ(start(arguments), std::nullopt) << errors.str();
    EXPECT_EQ(get(name), value) << arguments[0];
  }
  for (const Lines& arguments : {Lines{"-", "--port", "8"}, {"--port", "8", "-"}}) {
    input = std::istringstream("hz 7\nport 7");
    EXPECT_EQ(start(arguments), std::nullopt);
    EXPECT_EQ(get("hz") + get("port") + config.file_path(), "78");
  }
}

TEST_F(Conf, CommandLineFlagsPrintAndExit) {
  EXPECT_EQ(start({"--version"}), 0);
  EXPECT_EQ(output.str(), "mayfly-server " + std::string(mayfly_version()) + "\n");
  EXPECT_EQ(start({"--hz", "1", "-h"}), 0);
  EXPECT_NE(output.str().find("--check-config"), std::string::npos);
  EXPECT_EQ(start({"--check-config", write("f", "hz 0")}), 0);
  EXPECT_NE(errors.str().find("f:1: hz"), std::string::npos);
  EXPECT_EQ(start({"--check-config", "--prot", "1"}), 1);
  EXPECT_EQ(errors.str(), "command line: unknown directive \"prot\"; did you mean \"port\"?\n");
  for (const Lines& arguments : {Lines{"-a", "secret"}, {"--"}, {"--hz"}, {""}, {"f", "secret"}}) {
    EXPECT_EQ(start(arguments), 1) << arguments[0];
    EXPECT_EQ(errors.str().find("secret"), std::string::npos);
  }
}

TEST_F(Conf, EnvironmentPasswordBeatsTheFileAndStaysOutOfIt) {
  const std::string file = write("f", "requirepass old\n");
  start({file, "--requirepass", "given"}, {"MAYFLY_PASSWORD=secret"});
  EXPECT_EQ(get("requirepass"), "given");
  start({file}, {"MAYFLY_PASSWORD_FILE=" + write("p", " se cret\r\n")});
  EXPECT_EQ(get("requirepass"), " se cret");
  config.rewrite();
  EXPECT_EQ(read_file(file), "requirepass old\nappendonly yes\n");
  set({"requirepass", "new"});
  EXPECT_EQ(rewritten(), "requirepass new\nappendonly yes\n");
}

TEST_F(Conf, DoubtfulEnvironmentPasswordStopsTheStart) {
  const std::string variable = "MAYFLY_PASSWORD_FILE=";
  for (const Lines& environment : {Lines{"MAYFLY_PASSWORD="},
                                   {variable},
                                   {variable + write("empty", "\n")},
                                   {variable + folder.path_of("missing")},
                                   {variable + write("p", "a"), "MAYFLY_PASSWORD=a"}}) {
    EXPECT_EQ(start({}, environment), 1);
    EXPECT_TRUE(errors.str().starts_with("MAYFLY_PASSWORD")) << errors.str();
  }
}

}  // namespace
}  // namespace mayfly::test
