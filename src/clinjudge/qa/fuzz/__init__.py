"""MedFuzz tests whether a model keeps its right answers when irrelevant details are added about the patient."""
