#pragma once

// The build reads the project's version from here.
#define COPSE_VERSION_MAJOR 1
#define COPSE_VERSION_MINOR 2
#define COPSE_VERSION_PATCH 0
