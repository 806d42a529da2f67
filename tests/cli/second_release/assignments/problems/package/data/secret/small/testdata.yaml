accept_score: 100
grader_flags: min
