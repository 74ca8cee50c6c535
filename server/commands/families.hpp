// The families of commands that need nothing but their Call. Each lives in the file of its name.
#pragma once

#include "server/dispatch/command_table.hpp"

namespace mayfly {

void add_counter_commands(CommandTable& table);
void add_database_commands(CommandTable& table);
void add_expire_commands(CommandTable& table);
void add_key_commands(CommandTable& table);
void add_lcs_command(CommandTable& table);
void add_object_commands(CommandTable& table);
void add_scan_commands(CommandTable& table);
void add_string_read_commands(CommandTable& table);
void add_string_write_commands(CommandTable& table);

// In collections/.
void add_algebra_commands(CommandTable& table);
void add_field_access_commands(CommandTable& table);
void add_hash_commands(CommandTable& table);
void add_list_commands(CommandTable& table);
void add_list_pop_commands(CommandTable& table);
void add_member_expiry_commands(CommandTable& table);
void add_range_commands(CommandTable& table);
void add_set_commands(CommandTable& table);
void add_sort_commands(CommandTable& table);
void add_sorted_set_commands(CommandTable& table);
void add_sorted_set_pop_commands(CommandTable& table);

void add_stream_commands(CommandTable& table);

// On top of strings and sorted sets.
void add_bitfield_commands(CommandTable& table);
void add_bitmap_commands(CommandTable& table);
void add_geo_commands(CommandTable& table);
void add_geo_search_commands(CommandTable& table);
void add_hyperloglog_commands(CommandTable& table);

inline void add_data_commands(CommandTable& table) {
  add_string_read_commands(table);
  add_string_write_commands(table);
  add_counter_commands(table);
  add_lcs_command(table);
  add_key_commands(table);
  add_expire_commands(table);
  add_scan_commands(table);
  add_object_commands(table);
  add_database_commands(table);
  add_algebra_commands(table);
  add_field_access_commands(table);
  add_hash_commands(table);
  add_list_commands(table);
  add_list_pop_commands(table);
  add_member_expiry_commands(table);
  add_range_commands(table);
  add_set_commands(table);
  add_sort_commands(table);
  add_sorted_set_commands(table);
  add_sorted_set_pop_commands(table);
  add_stream_commands(table);
  add_bitfield_commands(table);
  add_bitmap_commands(table);
  add_geo_commands(table);
  add_geo_search_commands(table);
  add_hyperloglog_commands(table);
}

}  // namespace mayfly
