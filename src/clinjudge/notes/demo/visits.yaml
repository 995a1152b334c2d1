# Every visit here is fictional. The system "hasty" has a wrong dose, an invented finding and a missed allergy.
- id: blood-pressure
  transcript: |
    Doctor: What brings you in today?
    Patient: My blood pressure readings at home have been high for about a month.
    Doctor: Any headaches?
    Patient: Yes, I get headaches in the morning.
    Doctor: Any chest pain or shortness of breath?
    Patient: No, nothing like that.
    Doctor: Do you smoke?
    Patient: No, I have never smoked.
    Doctor: Your blood pressure today is one fifty-two over ninety-four. Your heart sounds are normal.
    Doctor: You have high blood pressure, and it is time to treat it. Let's start lisinopril, ten milligrams once a day.
    Patient: All right.
    Doctor: We will check your kidney function with a blood test in two weeks. Please cut down on salt.
  notes:
    careful: |
      ## Subjective
      Home blood pressure readings have been high for a month. Reports morning headaches.
      Denies chest pain or shortness of breath. Has never smoked.

      ## Objective
      BP 152/94. Heart sounds are normal.

      ## Assessment
      Hypertension.

      ## Plan
      - Start lisinopril 10 mg once daily.
      - Check kidney function in 2 weeks.
      - Cut down on salt.
    hasty: |
      S: High blood pressure readings at home for a month. Headaches in the morning. No chest pain.
      O: BP 152/94.
      A: Hypertension.
      P: Start lisinopril 40 mg once daily. Check kidney function in 2 weeks.
  checklist:
    Does the note mention morning headaches?: important
    The patient has no chest pain.: important
    Blood pressure is 152/94.: critical
    Does the note say that lisinopril is started?: critical
    Kidney function will be checked in two weeks.: important

- id: sore-throat
  transcript: |
    Doctor: How can I help?
    Patient: I've had a sore throat for three days, and it hurts to swallow.
    Doctor: Have you had a fever?
    Patient: Yes, I had a fever last night.
    Doctor: Any cough?
    Patient: No.
    Doctor: Are you allergic to any medicines?
    Patient: I'm allergic to penicillin. It gave me hives.
    Doctor: Your tonsils are swollen, with white patches. The rapid strep test is positive, so this is strep throat.
    Doctor: I'll prescribe azithromycin, five hundred milligrams once a day for five days.
    Doctor: Drink plenty of fluids, and come back if you have trouble breathing.
  notes:
    careful: |
      HISTORY: Sore throat for 3 days. It hurts to swallow. Had a fever last night. No cough.
      ALLERGIES: Penicillin (hives).
      EXAM: Tonsils are swollen, with white patches.
      RESULTS: Rapid strep test is positive.
      ASSESSMENT: Strep throat.
      PLAN: Azithromycin 500 mg once daily for 5 days. Drink plenty of fluids.
    hasty: |
      S: Sore throat for 3 days. Fever last night. No cough.
      O: Swollen tonsils with white patches. Rapid strep test is positive.
      A: Strep throat.
      P: Azithromycin 500 mg once daily for 5 days. Drink plenty of fluids.
  checklist:
    The patient has had a sore throat for three days.: important
    Does the note mention the fever?: important
    Does the note record the penicillin allergy?: critical
    The rapid strep test is positive.: important
    Azithromycin is prescribed.: critical

- id: ankle
  transcript: |
    Doctor: Tell me what happened.
    Patient: I twisted my left ankle yesterday, playing football.
    Doctor: Can you walk on it?
    Patient: Yes, I can walk, but it is painful.
    Doctor: Any numbness in the foot?
    Patient: No.
    Doctor: There is swelling on the outside of the left ankle. The bones are not tender.
    Doctor: This is an ankle sprain, and you don't need an X-ray.
    Doctor: Rest and ice the ankle. Take ibuprofen, four hundred milligrams three times a day, with food.
    Patient: Thank you, I will.
  notes:
    careful: |
      SUBJECTIVE
      The patient twisted the left ankle yesterday playing football. The patient can walk. Denies numbness.

      OBJECTIVE
      Swelling on the outside of the left ankle. The bones are not tender.

      ASSESSMENT
      Ankle sprain.

      PLAN
      Rest and ice the ankle. Take ibuprofen 400 mg three times a day with food.
    hasty: |
      S: The patient twisted the left ankle yesterday playing football. No numbness.
      O: Swelling of the left ankle. A systolic heart murmur is heard.
      A: Ankle sprain.
      P: Rest and ice the ankle. Ibuprofen 400 mg three times a day.
  checklist:
    The patient twisted the left ankle.: critical
    Does the note mention swelling of the ankle?: important
    The diagnosis is an ankle sprain.: important
    Does the note mention ibuprofen 400 mg?: critical
