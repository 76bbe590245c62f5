select value, cost, budget from _liftdb.uplift_policies where experiment = {{ name | literal }} and chosen
