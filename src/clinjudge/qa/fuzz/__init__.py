"""MedFuzz: does a model keep its right answers when irrelevant details are added about the patient?"""
