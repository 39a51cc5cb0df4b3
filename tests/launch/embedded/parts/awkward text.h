// What would end or change a literal in C++ or CMake: )" ; @NAME@ ${NAME} \x41 é
#define TEXT_BYTES sizeof("\"\\")
