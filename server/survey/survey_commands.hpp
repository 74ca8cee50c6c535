#pragma once

#include "server/dispatch/command_table.hpp"
#include "server/survey/surveys.hpp"

namespace mayfly {

void add_survey_commands(CommandTable& table, Surveys& surveys);

}  // namespace mayfly
