# Multi-PIE in data.source: profiles against one frontal picture.
data: {name: multipie}
split: {official: setting2}
