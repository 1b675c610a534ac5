title: "WideSearch, Ko-WideSearch and DeepWideSearch: agents that fill a whole table from the web"
description: >
  An agent is asked for every member of a set, and for several facts about each. Its table is graded
  against the gold, cell by cell. WideSearch has 200 English and Chinese tasks, Ko-WideSearch 228 Korean ones,
  and DeepWideSearch 220 whose subject must first be worked out. A fourth benchmark runs on a web that is
  generated from a seed, so that memory cannot answer it.
arxiv: https://arxiv.org/abs/2508.07999
group: Assistants
contributors: [inspect-widesearch]
# The number is the tasks' version. It rises when scores stop comparing with earlier ones.
version: "4-A"
tasks:
  - name: wide_search
    dataset_samples: 200
  - name: ko_wide_search
    dataset_samples: 228
  - name: deep_wide_search
    dataset_samples: 220
  - name: synthetic_wide_search
    dataset_samples: 216
metadata:
  sandbox: [solver]
  requires_internet: true
