# Start from the backbone's own projection, as the paper's settings do.
model: {closed_form_start: false}
