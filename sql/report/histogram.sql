select Experiment, Arm, Low, High, Customers from UpliftHistogram order by Experiment, Arm, Low
