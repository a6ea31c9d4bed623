project(Shop)
include(Warnings)
option(SHOP_TESTS "decoy" ON)
set(SOURCES main.c)

# Adds a decoy tool.
function(add_tool name)
  set(output "decoy ${name} $ENV{TOOL_HOME}")
  add_executable(${name} ${SOURCES})
endfunction()

MACRO(warn text)
  message([[decoy]])
ENDMACRO()

add_library(core STATIC ${SOURCES})
add_tool(shop)
#[[ decoy ]]
