copse_find_package(python3 Python3 3.10 COMPONENTS Interpreter)

foreach(sample IN ITEMS
    bst_search copse-devices copse-lookup ip_country kmer_count kmer_match word_count asof_join equi_join
    bed_overlap point_search)
  if(TARGET ${sample})
    string(MAKE_C_IDENTIFIER ${sample} stem)
    copse_add_sample_test(${sample} Python3::Interpreter -B
      ${CMAKE_CURRENT_SOURCE_DIR}/test_${stem}.py
      $<TARGET_FILE:${sample}> $<TARGET_FILE:copse-strict-driver>)
  endif()
endforeach()
