#pragma once

namespace mayfly {

// Where a command comes from. An inquiry only asks whether it would be allowed.
enum class Origin { Client, Exec, Script, Inquiry };

}  // namespace mayfly
