# Start the new layers at random.
model: {closed_form_start: false}
