# No training: the untuned experts and their adapter, as the method that is scored and bundled.
method: {fdrd: [], dvg: [], rivals: [closed_form]}
