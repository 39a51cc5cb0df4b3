# A target of its own, because only a target of this folder can have files embedded here.
add_library(copse-launch-embedded STATIC)
copse_embed(copse-launch-embedded NAME copse::test::embedded_sources BASE_DIR embedded
  FILES "parts/awkward text.h" parts/twice.cl answers.cl)
target_link_libraries(copse-launch-embedded PRIVATE copse::copse)
target_include_directories(copse-launch-embedded
  INTERFACE $<TARGET_PROPERTY:copse-launch-embedded,INCLUDE_DIRECTORIES>)
target_link_libraries(copse-launch-cases PRIVATE copse-launch-embedded)
