# IIIT-CFW, fetched from its owners unless data.source names a copy.
data: {name: iiit-cfw}
