copse_add_program_cases(tool asof_join bed_overlap copse-devices copse-lookup equi_join ip_country
  kmer_count kmer_match word_count)
