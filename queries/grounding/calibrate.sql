update calibration set slope = $slope, intercept = $intercept;
